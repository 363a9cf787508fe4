"""Analyses kept on disk, so that each is done once and an interrupted run resumes."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from detectors import runtime

FORMAT = 1  # raise it when what is kept changes its shape

Input = TypeVar("Input", str, tuple[str, str])


def recall(
    models: object, inputs: Sequence[Input], analyse: Callable[[list[Input]], Iterable[bytes]]
) -> list[bytes]:
    """The result for each input. `analyse` gets those that these models have not seen before."""
    keys = {each: hashlib.sha256(repr((models, each)).encode()).digest() for each in inputs}
    with closing(sqlite3.connect(runtime.cache_path("analyses", FORMAT), timeout=60)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS analyses (key PRIMARY KEY, result)")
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
