"""Finds pictures by their look and passages by their meaning, from stored embeddings."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np
from tqdm import tqdm

from detectors.text.words import in_modern_type
from smellkg.errors import SmellKGError
from smellkg.search.index import Column
from smellkg.search.selection import Selection
from smellkg.storage.database import Database

if TYPE_CHECKING:
    from detectors.text.meaning import SentenceEncoder

NEAREST_PASSAGES = 200  # every passage resembles a query a little, so these are all that match
PASSAGES_AT_ONCE = 512
ROWS_AT_ONCE = 4096

_PASSAGES = "SELECT id, json_extract(record, '$.text') AS text FROM findings WHERE text NOT NULL"
_WAITING = f"{_PASSAGES} AND id NOT IN (SELECT finding FROM meanings)"


def by_look(selection: Selection, encoder: str, vector: Column) -> Column:
    """Leaves the pictures that `encoder` embedded chosen, and gives the similarity of each."""
    database = selection.database
    encoders = database.column("SELECT DISTINCT encoder FROM embeddings")
    if encoders and encoder not in encoders:
        raise SmellKGError(f"the pictures were added with the encoder {encoders[0]}; use that")
    statement = "SELECT findings.id, vector FROM embeddings JOIN findings USING (item)"
    rows = database.rows(f"{statement} WHERE encoder = ?", encoder)
    return _nearest(selection, ("looks", encoder), rows, vector, len(selection.index))


def by_meaning(selection: Selection, vector: Column) -> Column:
    """Leaves the nearest passages chosen, and gives the similarity of each."""
    database = selection.database
    key = "meanings", database.setting("meanings")
    for stale in [each for each in [*selection.index.memory] if each[0] == key[0] and each != key]:
        selection.index.memory.pop(stale, None)
    rows = database.rows("SELECT finding, vector FROM meanings")
    return _nearest(selection, key, rows, vector, NEAREST_PASSAGES)


def embed_passages(database: Database, encoder: "SentenceEncoder") -> int:
    """Embed the passages that lack it, a batch to a transaction, and return how many they were."""
    if database.setting("sentence encoder") != encoder.name:
        encoder.embed(["a trial"])  # one that does not load must not cost the vectors of the last
    with database.transaction(writing=True):
        if database.setting("sentence encoder") != encoder.name:
            database.execute("DELETE FROM meanings")
            database.set_setting("sentence encoder", encoder.name)
    waiting = database.value(f"SELECT count(*) FROM ({_WAITING})")
    done = last = 0
    with tqdm(total=waiting, desc="Embedding", unit="passage", delay=1, disable=None) as bar:
        while batch := database.execute(f"{_WAITING} AND id > ? LIMIT ?", last, PASSAGES_AT_ONCE):
            vectors = encoder.embed([in_modern_type(text) for _, text in batch]).astype("<f2")
            with database.transaction(writing=True):
                for (number, text), vector in zip(batch, vectors, strict=True):
                    # The passage may have been replaced in the meantime.
                    database.execute(
                        f"""INSERT OR IGNORE INTO meanings
                        SELECT id, ? FROM ({_PASSAGES}) WHERE id = ? AND text = ?""",
                        *(vector.tobytes(), number, text),
                    )
                database.set_setting("meanings", str(int(database.setting("meanings") or 0) + 1))
            done, last = done + len(batch), batch[-1][0]
            bar.update(len(batch))
    return done


def _nearest(
    selection: Selection,
    key: tuple[object, ...],
    rows: Iterator[tuple[int, bytes]],
    vector: Column,
    most: int,
) -> Column:
    index = selection.index
    if key not in index.memory:
        index.memory[key] = list(_blocks(rows))
    similarities = np.full(len(index), -np.inf, np.float32)
    for ids, vectors in index.memory[key]:
        similarities[index.positions(ids)] = vectors @ vector
    similarities[~selection.chosen] = -np.inf
    floor = np.partition(similarities, -most)[-most] if most < len(index) else -np.inf
    selection.chosen &= np.isfinite(similarities) & (similarities >= floor)
    return similarities.compress(selection.chosen)


def _blocks(rows: Iterator[tuple[int, bytes]]) -> Iterator[tuple[Column, Column]]:
    while block := list(islice(rows, ROWS_AT_ONCE)):
        vectors = np.frombuffer(b"".join(vector for _, vector in block), "<f2")
        yield np.array([n for n, _ in block]), vectors.reshape(len(block), -1).astype(np.float32)
