"""A document, a picture or an observation. Their IRIs lead here."""

import re
from dataclasses import asdict

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue

from smellkg.json_output import Json, hit_json
from smellkg.records import Finding, Item, Observation, Passage
from smellkg.search.results import Hit
from web import current
from web.addresses import item_url, passage_url
from web.paging import MAX_OFFSET, Window, number

blueprint = Blueprint("items", __name__, url_prefix="/item")

PAGE = 40


@blueprint.get("/<item_id>")
def page(item_id: str) -> str:
    item, findings = _item(item_id)
    window = _window(findings)
    return render_template(f"item_{item.kind}.html", item=item, findings=findings, window=window)


@blueprint.get("/<item_id>.json")
def twin(item_id: str) -> Json:
    item, findings = _item(item_id)
    window = _window(findings)
    return {
        "item": item.id,
        "iri": f"{current.collection().base_url}item/{item.id}",
        "kind": item.kind,
        **asdict(item.description),
        "title": item.title,
        "models": [asdict(model) for model in item.models],
        "total": len(findings),
        "results": [
            hit_json(Hit(item, finding), current.vocabulary())
            | ({"signal": finding.signal} if isinstance(finding, Observation) else {})
            for finding in findings[window.offset : window.end]
        ],
    }


@blueprint.get("/<item_id>/preview.jpg")
def preview(item_id: str) -> Response:
    item, _ = _item(item_id)
    path = item.file and current.collection().files.preview(item.file)
    if not path or not path.is_file():
        abort(404, "this item has no picture")
    return send_file(path.resolve(), "image/jpeg", download_name="preview.jpg", etag=path.stem)


@blueprint.get("/<item_id>/<path:part>")
def part_of(item_id: str, part: str) -> ResponseReturnValue:
    """The IRI of a passage, a smell or a box leads to the page that shows it."""
    item, _ = _item(item_id)
    passage = re.match(r"passage/([0-9]{1,9})(/|$)", part)
    return redirect(passage_url(item.id, int(passage[1])) if passage else item_url(item), 303)


def _item(item_id: str) -> tuple[Item, list[Finding]]:
    found = current.collection().item(item_id)
    return found or abort(404, "the collection has no such item; it may have been removed")


def _window(findings: list[Finding]) -> Window:
    """`at` asks for the page that holds the passage at that character."""
    window = Window.requested(PAGE)
    if "at" not in request.args or not window.limit:
        return window
    at = number("at", 0, MAX_OFFSET)
    place = sum(isinstance(each, Passage) and each.start <= at for each in findings[1:])
    return Window(window.limit, place - place % window.limit)
