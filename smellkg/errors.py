"""What goes wrong through no fault of the program."""

from detectors.errors import DetectorError
from sensing.errors import SensingError


class SmellKGError(ValueError):
    """A file, a query or a collection that cannot be used. The message says why."""


USER_ERRORS = (SmellKGError, DetectorError, SensingError, OSError)


def one_line(error: BaseException) -> str:
    """The error as one line that a person can act on."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split())
