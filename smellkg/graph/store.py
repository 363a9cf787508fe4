"""Keeps the graph up to date with the database, from its log of changed items."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from hashlib import sha256
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from pyoxigraph import NamedNode, Quad, Store

from smellkg.graph.snapshots import Snapshots, Stamp
from smellkg.progress import progress
from smellkg.related import Link, related_triples
from smellkg.storage.database import Database
from smellkg.storage.files import Files
from smellkg.vocabulary.files import load_vocabulary, read_concepts, read_skos, vocabulary_version

if TYPE_CHECKING:
    from smellkg.graph.items import Describer

VERSION = 1  # raise it when the same findings would give other triples
FEW_QUADS = 20_000
QUADS_AT_ONCE = 400_000  # left to itself, Oxigraph would hold gigabytes of them
ONTOLOGY = Path(__file__).with_name("ontology.ttl")


class Update(NamedTuple):
    """What a copy of the graph elsewhere needs, to catch up with a snapshot."""

    snapshot: Path
    stamp: Stamp
    graphs: list[NamedNode] | None  # to be replaced by the snapshot's; None for all of them


class Graph:
    def __init__(
        self,
        folder: Path,
        database: Database,
        files: Files,
        base_url: str,
        own_concepts: list[Path],
        learnt: list[Link],
    ) -> None:
        self._snapshots = Snapshots(folder)
        self._database, self._files = database, files
        self._base_url, self._own_concepts, self._learnt = base_url, own_concepts, learnt

    def snapshot(self) -> Path:
        """The folder of an Oxigraph store that reflects every change so far. Only read it."""
        newest = self._snapshots.newest()
        if newest and newest.stamp == self._stamp():
            return newest.folder
        with self.in_step() as folder:
            return folder

    @contextmanager
    def reading(self) -> Iterator[Path]:
        """A snapshot that stays for as long as the block lasts."""
        snapshot = self.snapshot()
        with ExitStack() as held:
            with suppress(OSError):  # nobody else can change a collection that is read-only
                held.enter_context(self._snapshots.lease(snapshot))
            yield snapshot

    @contextmanager
    def in_step(self) -> Iterator[Path]:
        """A snapshot that stays, and that the database agrees with, whatever others write."""
        with ExitStack() as held:
            with self._snapshots.lock:
                held.enter_context(self._database.transaction())
                snapshot = self._published()
                held.enter_context(self._snapshots.lease(snapshot))
            yield snapshot

    @contextmanager
    def update_since(self, since: Stamp | None) -> Iterator[Update]:
        with self.in_step() as snapshot:
            stamp = self._stamp()
            if since is None or not since.leads_to(stamp):
                yield Update(snapshot, stamp, None)
                return
            names = self._database.changed_since(since.change)
            names += ["imported"] if since.imports != stamp.imports else []
            names += ["shared"] if names else []
            yield Update(snapshot, stamp, [self.describer.graph(name) for name in names])

    def drop_older_snapshots(self) -> None:
        self.snapshot()
        self._snapshots.drop_older()

    @cached_property
    def describer(self) -> "Describer":
        from smellkg.graph.items import Describer

        return Describer(self._base_url, load_vocabulary(*self._own_concepts))

    def _published(self) -> Path:
        newest, stamp = self._snapshots.newest(), self._stamp()
        if newest and newest.stamp == stamp:
            return newest.folder
        since = newest.stamp if newest and newest.stamp.leads_to(stamp) else None
        write = partial(self._write, since, stamp)
        return self._snapshots.publish(stamp, write, afresh=since is None)

    def _stamp(self) -> Stamp:
        with self._database.transaction():
            (era, change), imports = self._database.state(), self._database.imported_files()
        concepts = vocabulary_version([*self._own_concepts, ONTOLOGY])
        edition = VERSION, era, concepts, self._base_url, self._learnt
        return Stamp(change, sha256(repr(edition).encode()).hexdigest(), imports)

    def _write(self, since: Stamp | None, stamp: Stamp, store: Store) -> None:
        changed = self._database.changed_since(since.change if since else 0)
        if since is None:
            store.bulk_extend(self._vocabulary_quads())
        else:
            for graph in filter(store.contains_named_graph, map(self.describer.graph, changed)):
                store.remove_graph(graph)
        quads = self._item_quads(changed)
        # A bulk load leaves a file in every index, which each later query has to look into.
        first = list(islice(quads, FEW_QUADS))
        if len(first) < FEW_QUADS:
            store.extend(first)
        else:
            _load_in_bulk(store, chain(first, quads))
        if new := [each for each in stamp.imports if since is None or each not in since.imports]:
            self._load_imports(new, store)
        self._drop_unused(store)
        # Merging those files rewrites the store, so it waits for a change of that order.
        items = self._database.value("SELECT count(*) FROM items")
        if new or (len(first) == FEW_QUADS and 2 * len(changed) >= items):
            store.optimize()

    def _drop_unused(self, store: Store) -> None:
        """A model or a sensor goes with the last item that it made."""
        shared = list(store.quads_for_pattern(None, None, None, self.describer.graph("shared")))
        subjects = {quad.subject for quad in shared}
        unused = {e for e in subjects if not next(store.quads_for_pattern(None, None, e), None)}
        for quad in shared:
            if quad.subject in unused:
                store.remove(quad)

    def _load_imports(self, digests: list[str], store: Store) -> None:
        files = progress(digests, "Loading RDF", "file")
        _load_in_bulk(store, chain.from_iterable(map(self._files.quads, files)))
        imported = self.describer.graph("imported")
        for quad in self._vocabulary_quads():  # so that no triple is in two graphs
            if (twin := Quad(quad.subject, quad.predicate, quad.object, imported)) in store:
                store.remove(twin)

    def _vocabulary_quads(self) -> Iterator[Quad]:
        graph = self.describer.graph("vocabulary")
        links = related_triples(self.describer.vocabulary, self._learnt, self._base_url)
        stated = [*read_concepts(self._own_concepts), *read_skos(ONTOLOGY)]
        for each in (*(quad.triple for quad in stated), *links):
            yield Quad(each.subject, each.predicate, each.object, graph)

    def _item_quads(self, ids: list[str]) -> Iterator[Quad]:
        for item_id in progress(ids, "Writing the graph", "item"):
            if (item := self._database.item(item_id)) and not item.is_in_imported_rdf:
                yield from self.describer.quads(item, [*self._database.findings(item).values()])


def _load_in_bulk(store: Store, quads: Iterator[Quad]) -> None:
    for first in quads:
        store.bulk_extend(chain([first], islice(quads, QUADS_AT_ONCE - 1)))
