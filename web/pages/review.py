"""The owner's verdicts on an item: confirming, rejecting, relinking, undoing and removing."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from smellkg.curation.applying import VERDICTS
from web import current
from web.addresses import item_url, passage_url
from web.pages.items import found

blueprint = Blueprint("review", __name__, url_prefix="/review/<item_id>")


@blueprint.post("/correct")
def correct(item_id: str) -> ResponseReturnValue:
    (item, _), form = found(item_id), request.form
    verdict = next((each for each in VERDICTS if each == form.get("verdict")), None)
    if not verdict:
        abort(400, f"“verdict” is one of {', '.join(VERDICTS)}")
    current.collection().corrections.make(
        item.id, form.get("key", ""), verdict, form.get("concept")
    )
    flash(f"{verdict.capitalize()}ed. Search, matches and the graph follow.")
    start = form.get("start", type=int)
    return redirect(item_url(item) if start is None else passage_url(item.id, start), 303)


@blueprint.post("/undo/<int:correction_id>")
def undo(item_id: str, correction_id: int) -> ResponseReturnValue:
    item, _ = found(item_id)
    current.collection().corrections.undo(item.id, correction_id)
    flash("Undone. The finding is as the model gave it.")
    return redirect(item_url(item), 303)


@blueprint.post("/remove")
def remove(item_id: str) -> ResponseReturnValue:
    item, _ = found(item_id)
    current.collection().remove(item.id)
    flash(f"Removed “{item.title[:200]}”.")  # a cookie holds the message
    return redirect(url_for("curate.page"), 303)
