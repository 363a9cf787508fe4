"""Analyses kept on disk, so that each is done once and an interrupted run resumes."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from detectors import cache
from detectors.errors import DetectorError

FORMAT = 1  # raise it when what is kept changes its shape

Input = TypeVar("Input", str, tuple[str, str])


def recall(
    models: object, inputs: Sequence[Input], analyse: Callable[[list[Input]], Iterable[bytes]]
) -> list[bytes]:
    """The result for each input. `analyse` gets those that these models have not seen before."""
    keys = {each: hashlib.sha256(repr((models, each)).encode()).digest() for each in inputs}
    with _store() as store:
        results: dict[Input, bytes] = {
            each: result
            for each, key in keys.items()
            for (result,) in store.execute("SELECT result FROM analyses WHERE key = ?", [key])
        }
        if new := [each for each in keys if each not in results]:
            try:
                results.update(zip(new, analyse(new), strict=True))
            finally:  # an interrupted batch keeps what it finished
                with store:
                    rows = [(keys[each], results[each]) for each in new if each in results]
                    store.executemany("INSERT OR REPLACE INTO analyses VALUES (?, ?)", rows)
    return [results[each] for each in inputs]


def recall_vectors(
    models: object, inputs: Sequence[str], embed: Callable[[list[str]], NDArray[np.float32]]
) -> NDArray[np.float32]:
    kept = recall(models, inputs, lambda new: [packed(vector) for vector in embed(new)])
    return np.stack([np.frombuffer(each, np.float32) for each in kept])


def packed(vector: NDArray[np.float32]) -> bytes:
    return vector.astype(np.float32).tobytes()


@contextmanager
def _store() -> Iterator[sqlite3.Connection]:
    path = cache.place("analyses", FORMAT)
    path.touch(0o600)  # it quotes the user's texts
    try:
        with closing(sqlite3.connect(path, timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS analyses (key PRIMARY KEY, result)")
            yield store
    except sqlite3.DatabaseError as error:
        raise DetectorError(f"{path}: {error}. It is only a cache, and can be deleted.") from error
