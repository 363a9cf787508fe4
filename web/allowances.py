"""How much a request may bring, and how often one may come."""

import math
import time
from typing import NamedTuple

from flask import Flask, current_app, request
from limits import RateLimitItemPerMinute
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from werkzeug.exceptions import RequestEntityTooLarge, RequestURITooLarge, TooManyRequests

from web.access import is_owner
from web.safety import is_loopback

PATH_CHARACTERS = 2000
FORM_BYTES = 2**20
PICTURE_BYTES = 30 * 2**20
UPLOAD_BYTES = 1024 * 2**20
UPLOAD_FILES = 2000

_BYTES = {
    "curate.upload": UPLOAD_BYTES,
    "curate.predict": UPLOAD_BYTES,
    "match.result": PICTURE_BYTES,
    "match.twin": PICTURE_BYTES,
    "search.by_picture": PICTURE_BYTES,
}


class Rate(NamedTuple):
    """How many a minute. None is no limit."""

    what: str
    visitor: int
    owner: int | None


REQUESTS = Rate("requests", 3000, None)  # a class shares an address, and a page has many pictures
QUERIES = Rate("SPARQL queries", 120, None)
DOWNLOADS = Rate("downloads", 30, None)
MODEL_CALLS = Rate("questions to the models", 30, 120)
JOBS = Rate("uploads", 0, 30)
SIGN_INS = Rate("tries to sign in", 5, 5)


def enforce(app: Flask) -> None:
    app.config.update(
        MAX_CONTENT_LENGTH=FORM_BYTES,
        MAX_FORM_MEMORY_SIZE=FORM_BYTES,
        MAX_FORM_PARTS=UPLOAD_FILES + 20,  # and the form's other fields
    )
    app.extensions["rates"] = FixedWindowRateLimiter(MemoryStorage())
    app.before_request(_admit)


def spend(rate: Rate) -> None:
    """Count this request against its sender's allowance, and refuse it if that is used up."""
    if (most := rate.owner if is_owner() else rate.visitor) is None:
        return
    limiter: FixedWindowRateLimiter = current_app.extensions["rates"]
    limit, key = RateLimitItemPerMinute(most), (rate.what, _sender())
    if not limiter.hit(limit, *key):
        wait = max(math.ceil(limiter.get_window_stats(limit, *key).reset_time - time.time()), 1)
        message = f"the limit is {most} {rate.what} a minute; try again in {wait} seconds"
        raise TooManyRequests(message, retry_after=wait)


def _admit() -> None:
    if len(request.path) > PATH_CHARACTERS:
        raise RequestURITooLarge(f"a path can have at most {PATH_CHARACTERS} characters")
    most = request.max_content_length = _BYTES.get(request.endpoint or "", FORM_BYTES)
    if (request.content_length or 0) > most:
        raise RequestEntityTooLarge(f"that is more than the limit of {most // 2**20} MB")
    if request.endpoint != "static":  # so that the refusal has its style sheet
        spend(REQUESTS)
    if request.blueprint == "sparql" and request.method != "OPTIONS":
        spend(QUERIES)


def _sender() -> str:
    """A proxy on this machine appends the address that it saw. The earlier ones can be forged."""
    if is_loopback(request.remote_addr) and request.access_route:
        return request.access_route[-1]
    return request.remote_addr or ""
