"""Which part of a long list a request asks for."""

from typing import NamedTuple, Self

from flask import abort, request

MAX_LIMIT = 1000
MAX_OFFSET = 10**9


class Window(NamedTuple):
    limit: int
    offset: int

    @classmethod
    def requested(cls, limit: int) -> Self:
        return cls(number("limit", limit, MAX_LIMIT), number("offset", 0, MAX_OFFSET))

    @property
    def end(self) -> int:
        return self.offset + self.limit


def number(name: str, default: int, most: int) -> int:
    if not request.args.get(name):
        return default
    value = request.args.get(name, type=int)
    if value is None or not 0 <= value <= most:
        abort(400, f"“{name}” must be a whole number from 0 to {most}")
    return value
