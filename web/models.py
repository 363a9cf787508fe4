"""Requests that run a model: who may make them, and how many run at once."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import abort, current_app
from PIL import Image
from werkzeug.exceptions import ServiceUnavailable

from detectors.errors import DetectorError
from smellkg import Collection
from smellkg.errors import one_line
from web import current
from web.access import is_owner
from web.allowances import MODEL_CALLS, spend

MOST_ADMITTED = 4  # the one that runs, and those that wait for it

_admitted = threading.Semaphore(MOST_ADMITTED)
_running = threading.Lock()


def are_offered() -> bool:
    return is_owner() or current.site().settings.share_models


@contextmanager
def turn() -> Iterator[None]:
    """One at a time, since each uses every core. Pages are served meanwhile."""
    if not are_offered():
        abort(403, "this site does not run its models for visitors")
    spend(MODEL_CALLS)
    if not _admitted.acquire(blocking=False):
        raise ServiceUnavailable("the models are busy; try again in a moment", retry_after=5)
    try:
        with _running:
            yield
    except (DetectorError, OSError) as error:  # these may name the owner's folders
        current_app.logger.error(one_line(error))
        abort(503, one_line(error) if is_owner() else "the models cannot be run just now")
    finally:
        _admitted.release()


def load(collection: Collection) -> None:
    """Use each model once, so that no visitor's request is what downloads or loads it."""
    words = "The scent of a rose and a pipe."
    with TemporaryDirectory() as scratch:
        Image.new("RGB", (64, 64)).save(blank := Path(scratch, "blank.png"))
        collection.analyst.match(words, blank)
    collection.pictures_like(words, limit=0)
    if has_meanings(collection):
        collection.passages_like(words, limit=0)


def has_meanings(collection: Collection) -> bool:
    return bool(collection.database.setting("sentence encoder"))
