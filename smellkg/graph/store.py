"""Keeps the graph up to date with the database, from its log of changed items."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from pyoxigraph import Quad, Store

from smellkg.database import Database
from smellkg.graph.snapshots import Snapshots, Stamp
from smellkg.related import Link, related_triples
from smellkg.vocabulary.files import load_vocabulary, read_concepts, read_skos, vocabulary_version

if TYPE_CHECKING:
    from smellkg.graph.items import Describer

VERSION = 1  # raise it when the same findings would give other triples
ONTOLOGY = Path(__file__).with_name("ontology.ttl")


class Graph:
    def __init__(
        self,
        folder: Path,
        database: Database,
        base_url: str,
        own_concepts: list[Path],
        learnt: list[Link],
    ) -> None:
        self._learnt = learnt
        self._snapshots = Snapshots(folder)
        self._database, self._base_url, self._own_concepts = database, base_url, own_concepts

    def snapshot(self) -> Path:
        """The folder of an Oxigraph store that reflects every change so far. Only read it."""
        newest = self._snapshots.newest()
        if newest and newest.stamp == self._stamp():
            return newest.folder
        with self.in_step() as folder:
            return folder

    def rebuild(self) -> None:
        with self._snapshots.lock, self._database.transaction():
            self._publish(since=None)

    @contextmanager
    def in_step(self) -> Iterator[Path]:
        """A snapshot that stays, and that the database agrees with, whatever others write."""
        with self._snapshots.lock, self._database.transaction():
            newest, stamp = self._snapshots.newest(), self._stamp()
            # A snapshot is ahead of the database when that has been restored from a backup.
            ahead = newest and newest.stamp.change > stamp.change
            if newest is None or ahead or newest.stamp.edition != stamp.edition:
                yield self._publish(since=None)
            elif newest.stamp.change < stamp.change:
                yield self._publish(since=newest.stamp.change)
            else:
                yield newest.folder

    @cached_property
    def describer(self) -> "Describer":
        from smellkg.graph.items import Describer

        return Describer(self._base_url, load_vocabulary(*self._own_concepts))

    def _stamp(self) -> Stamp:
        edition = VERSION, vocabulary_version(self._own_concepts), self._base_url, self._learnt
        return Stamp(self._database.last_change(), sha256(repr(edition).encode()).hexdigest())

    def _publish(self, since: int | None) -> Path:
        changed = self._database.changed_since(since or 0)

        def write(store: Store) -> None:
            if since is None:
                store.bulk_extend(self._vocabulary_quads())
            else:
                for item_id in changed:
                    store.remove_graph(self.describer.graph(item_id))
            store.bulk_extend(self._item_quads(changed))

        return self._snapshots.publish(self._stamp(), write, afresh=since is None)

    def _vocabulary_quads(self) -> Iterator[Quad]:
        graph = self.describer.graph("vocabulary")
        links = related_triples(self.describer.vocabulary, self._learnt, self._base_url)
        stated = [*read_concepts(self._own_concepts), *read_skos(ONTOLOGY)]
        for each in (*(quad.triple for quad in stated), *links):
            yield Quad(each.subject, each.predicate, each.object, graph)

    def _item_quads(self, ids: list[str]) -> Iterator[Quad]:
        from tqdm import tqdm

        for item_id in tqdm(
            ids, desc="Writing the graph", unit="item", delay=2, leave=False, disable=None
        ):
            if item := self._database.item(item_id):
                yield from self.describer.quads(item, self._database.findings(item_id))
