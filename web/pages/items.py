"""A document, a picture or an observation. Their IRIs lead here."""

import re
from collections import Counter
from dataclasses import asdict
from functools import partial

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file
from flask.typing import ResponseReturnValue

from smellkg.json_output import Json, hit_json, pairing_json
from smellkg.records import LIKING, Finding, Item, Observation, Passage
from smellkg.search.results import Hit
from web import current, rdf
from web.access import is_owner
from web.addresses import item_url, passage_url, permalink
from web.allowances import DOWNLOADS, spend
from web.display.citations import citation
from web.display.passages import contexts
from web.paging import MAX_OFFSET, Window, number
from web.searching import preview_of
from web.showing import matches_of

blueprint = Blueprint("items", __name__, url_prefix="/item")

PAGE = 40
MATCHES = 4
SMELLS_LISTED = 16


@blueprint.get("/<item_id>")
def page(item_id: str) -> ResponseReturnValue:
    if (wanted := rdf.wanted()) == rdf.JSON:
        return twin(item_id)
    item, findings = found(item_id)
    if wanted != rdf.HTML:
        spend(DOWNLOADS)
        return rdf.of_findings([(item, findings)], wanted)
    collection, chosen = current.collection(), _chosen(findings)
    window, can_correct = _window(chosen), is_owner() and not item.imported_from
    shown = chosen[window.offset : window.end]
    passages = [each for each in shown if isinstance(each, Passage)]
    liked = [e.concept for e in findings if isinstance(e, Observation) and e.observed == LIKING]
    return render_template(
        f"item_{item.kind}.html",
        item=item,
        findings=findings,
        total=len(chosen),
        window=window,
        passages=zip(passages, contexts(passages, partial(collection.text, item.id)), strict=True),
        smells=_smelled(findings).most_common(SMELLS_LISTED),
        pairings=matches_of(item, shown, MATCHES),
        likings=collection.searcher.liking(liked[0]) if liked else [],
        can_correct=can_correct,
        corrections=collection.corrections.of(item.id) if can_correct else {},
    )


@blueprint.get("/<item_id>.json")
def twin(item_id: str) -> Json:
    (item, findings), vocabulary = found(item_id), current.vocabulary()
    chosen = _chosen(findings)
    window = _window(chosen)
    shown = chosen[window.offset : window.end]
    return {
        "item": item.id,
        "iri": f"{current.collection().base_url}item/{item.id}",
        "kind": item.kind,
        **asdict(item.description),
        "title": item.title,
        "models": [asdict(model) for model in item.models],
        "total": len(chosen),
        "results": [
            hit_json(Hit(item, finding), vocabulary)
            | {"permalink": permalink(item, finding), "citation": citation(item, finding)}
            | ({"signal": finding.signal} if isinstance(finding, Observation) else {})
            for finding in shown
        ],
        "matches": [pairing_json(each, vocabulary) for each in matches_of(item, shown, MATCHES)],
    }


@blueprint.get("/<item_id>/preview.jpg")
def preview(item_id: str) -> Response:
    path = preview_of(found(item_id)[0])
    return send_file(path.resolve(), "image/jpeg", download_name="preview.jpg", etag=path.stem)


@blueprint.get("/<item_id>/<path:part>")
def part_of(item_id: str, part: str) -> ResponseReturnValue:
    """The IRI of a passage, a smell or a box leads to the page that shows it."""
    item, _ = found(item_id)
    passage = re.match(r"passage/([0-9]{1,9})(/|$)", part)
    return redirect(passage_url(item.id, int(passage[1])) if passage else item_url(item), 303)


def found(item_id: str) -> tuple[Item, list[Finding]]:
    held = current.collection().item(item_id)
    return held or abort(404, "the collection has no such item; it may have been removed")


def _chosen(findings: list[Finding]) -> list[Finding]:
    """`smell` leaves the passages in which that concept is smelled."""
    iri = request.args.get("smell")
    return [each for each in findings if not iri or iri in _smelled([each])]


def _smelled(findings: list[Finding]) -> Counter[str]:
    """In how many passages each concept is smelled."""
    passages = (each for each in findings if isinstance(each, Passage) and each.smells)
    return Counter(iri for each in passages for iri in sorted({m.concept for m in each.smelled()}))


def _window(findings: list[Finding]) -> Window:
    """`at` asks for the page that holds the passage at that character."""
    window = Window.requested(PAGE)
    if "at" not in request.args or not window.limit:
        return window
    at = number("at", 0, MAX_OFFSET)
    place = sum(isinstance(each, Passage) and each.start <= at for each in findings[1:])
    return Window(window.limit, place - place % window.limit)
