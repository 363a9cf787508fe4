"""The OpenAPI document, and a page that lists what it describes."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from flask import Blueprint, render_template, request

from smellkg.json_output import Json
from web.safety import share

blueprint = Blueprint("api", __name__)
blueprint.after_request(share)

DOCUMENT = Path(__file__).parents[1] / "openapi.yaml"


@blueprint.get("/api")
def page() -> str:
    return render_template("api.html", api=_document())


@blueprint.get("/openapi.json")
def twin() -> Json:
    return _document() | {"servers": [{"url": request.script_root or "/"}]}


@cache
def _document() -> dict[str, Any]:
    return msgspec.yaml.decode(DOCUMENT.read_bytes(), type=dict[str, Any])
