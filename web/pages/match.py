"""Whether a pasted text and a dropped picture share a smell, and why."""

from flask import Blueprint, abort, render_template, request

from smellkg.json_output import Json, match_json
from smellkg.records import Picture
from smellkg.vocabulary.concepts import LANGUAGES
from web import current, models
from web.allowances import PICTURE_BYTES
from web.dropped import received

blueprint = Blueprint("match", __name__)

LONGEST_TEXT = 10_000


@blueprint.context_processor
def _limit() -> dict[str, int]:
    return {"longest_text": LONGEST_TEXT}


@blueprint.get("/match")
def page() -> str:
    return render_template("match.html", match=None)


@blueprint.get("/match.json")
def terms() -> Json:
    return {"offered": models.are_offered(), "characters": LONGEST_TEXT, "bytes": PICTURE_BYTES}


@blueprint.post("/match")
def result() -> str:
    (text, language), analyst = _text(), current.collection().analyst
    with models.turn(), received(request.files.get("picture")) as (source, dropped):
        compared = analyst.compare(text, source, language)
    # A match has only the surest sighting of each smell, which may be one without a box.
    match, sightings = compared.match, compared.picture.sightings
    if shared := {each.sighting.concept for each in match.shared}:
        boxed = [each.sighting for each in match.shared if each.sighting.box]
        sightings = tuple(each for each in sightings if each.concept in shared) or tuple(boxed)
    return render_template(
        "match.html",
        match=match,
        passages=compared.passages,
        dropped=dropped,
        picture=Picture(dropped.width, dropped.height, sightings),
    )


@blueprint.post("/match.json")
def twin() -> Json:
    text, language = _text()
    with models.turn(), received(request.files.get("picture")) as (source, _):
        match = current.collection().analyst.match(text, source, language)
    return match_json(match, current.vocabulary())


def _text() -> tuple[str, str | None]:
    text = request.form.get("text", "").replace("\r\n", "\n")  # as the browser counted it
    language = request.form.get("lang") or None
    if not text.strip():
        abort(400, "give a text to match the picture with")
    if len(text) > LONGEST_TEXT:
        abort(413, f"the text can have at most {LONGEST_TEXT:,} characters")
    if language and language not in LANGUAGES:
        abort(400, f"“lang” is one of {', '.join(LANGUAGES)}")
    return text, language
