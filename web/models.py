"""Requests that run a model: who may make them, and how many run at once."""

from collections.abc import Iterator
from contextlib import contextmanager

from flask import abort, current_app

from detectors.errors import DetectorError
from smellkg import Collection
from smellkg.errors import one_line
from smellkg.warming import WORDS, warm
from web import current
from web.access import is_owner
from web.allowances import MODEL_CALLS, spend
from web.queueing import Turns

MOST_ADMITTED = 4  # the one that runs, and those that wait for it

_turns = Turns(1, MOST_ADMITTED, "the models are busy; try again in a moment")


def are_offered() -> bool:
    return is_owner() or current.site().settings.share_models


@contextmanager
def turn() -> Iterator[None]:
    """One at a time, since each uses every core. Pages are served meanwhile."""
    if not are_offered():
        abort(403, "this site does not run its models for visitors")
    spend(MODEL_CALLS)
    try:
        with _turns.take():
            yield
    except (DetectorError, OSError) as error:  # these may name the owner's folders
        current_app.logger.error(one_line(error))
        abort(503, one_line(error) if is_owner() else "the models cannot be run just now")


def load(collection: Collection) -> None:
    """Use each model once, so that no visitor's request is what downloads or loads it."""
    warm(collection.analyst)
    collection.pictures_like(WORDS, limit=0)
    if has_meanings(collection):
        collection.passages_like(WORDS, limit=0)


def has_meanings(collection: Collection) -> bool:
    return bool(collection.database.setting("sentence encoder"))
