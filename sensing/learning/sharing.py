"""Methods that describe the same rows in the same way share the work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from sensing.learning.base import Features
from sensing.recordings import Array

Answer = TypeVar("Answer")

_done: ContextVar[dict[object, Any]] = ContextVar("done")


@contextmanager
def shared_features() -> Iterator[None]:
    """Within this, and in this thread, the two functions below compute each answer once."""
    token = _done.set({})
    try:
        yield
    finally:
        _done.reset(token)


def fit_transform(step: Features, X: Array, column: int) -> tuple[Features, Array]:
    """A copy of `step` that is fitted to a column of X, and its features of that column."""

    def work() -> tuple[Features, Array]:
        fitted = step.fresh()
        return fitted, fitted.fit_transform(list(X[:, column]))

    return _once(work, X, column, type(step), repr(step.get_params()))


def transform(fitted: Features, X: Array, column: int) -> Array:
    return _once(lambda: fitted.transform(list(X[:, column])), X, column, fitted)


def _once(work: Callable[[], Answer], X: Array, *details: object) -> Answer:
    done, key = _done.get({}), (id(X), *details)
    if key not in done:
        done[key] = X, work()  # X is kept, so that no other array can take its id
    answer: Answer = done[key][1]
    return answer
