"""Errors in the form that was asked for: a page, or JSON."""

from flask import Flask, current_app, jsonify, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest, HTTPException, InternalServerError, SecurityError

from smellkg import SmellKGError
from smellkg.errors import one_line


def explain(app: Flask) -> None:
    app.register_error_handler(HTTPException, _shown)
    app.register_error_handler(SmellKGError, lambda error: _shown(for_visitors(error)))
    app.register_error_handler(SecurityError, as_text)


def for_visitors(error: SmellKGError) -> HTTPException:
    """An error with a cause comes from the disk and names a file: that is for the owner alone."""
    if error.__cause__ is None:
        return BadRequest(one_line(error))
    current_app.logger.error(one_line(error))
    return InternalServerError("the collection cannot be read; its owner can run `smellkg check`")


def as_text(error: HTTPException) -> ResponseReturnValue:
    return f"{error.description}\n", error.code or 500, _headers(error, "text/plain")


def _shown(error: HTTPException) -> ResponseReturnValue:
    status = error.code or 500
    if request.path.endswith(".json") or request.accept_mimetypes.best == "application/json":
        return jsonify(error=error.description), status, _headers(error, "application/json")
    return render_template("error.html", error=error), status, _headers(error, "text/html")


def _headers(error: HTTPException, media_type: str) -> dict[str, str]:
    return dict(error.get_headers()) | {"Content-Type": f"{media_type}; charset=utf-8"}
