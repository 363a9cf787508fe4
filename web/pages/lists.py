"""Named, ordered lists of findings with notes. Anyone reads them, and the owner makes them."""

from dataclasses import asdict

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from smellkg.curation.lists import MAX_ENTRIES, Entry, FindingList
from smellkg.json_output import Json, hit_json
from smellkg.search.results import Hit
from web import current
from web.display.citations import citation

blueprint = Blueprint("lists", __name__)


@blueprint.get("/lists")
def index() -> str:
    return render_template("lists.html", lists=current.collection().lists.all())


@blueprint.get("/lists.json")
def index_twin() -> Json:
    return {"lists": [_described(each) for each in current.collection().lists.all()]}


@blueprint.get("/list/<int:list_id>")
def page(list_id: int) -> str:
    listed, entries = found(list_id)
    return render_template("list.html", list=listed, entries=[(e, hit_of(e)) for e in entries])


@blueprint.get("/list/<int:list_id>.json")
def twin(list_id: int) -> Json:
    listed, entries = found(list_id)
    return _described(listed) | {"entries": [_entry_json(entry) for entry in entries]}


@blueprint.post("/lists")
def create() -> ResponseReturnValue:
    form = request.form
    return _to(current.collection().lists.create(form.get("name", ""), form.get("note", "")))


@blueprint.post("/lists/add")
def add() -> ResponseReturnValue:
    """To the list of that name, which is made if it is new."""
    collection, form, name = current.collection(), request.form, request.form.get("name", "")
    lists, start = collection.lists, form.get("start", type=int)
    with collection.database.transaction(writing=True):
        list_id = known.id if (known := lists.named(name)) else lists.create(name)
        entry_id = lists.append(list_id, form.get("item", ""), start, form.get("note", ""))
    flash(f"Added to “{found(list_id)[0].name}”.")
    return _to(list_id, entry_id)


@blueprint.post("/list/<int:list_id>")
def describe(list_id: int) -> ResponseReturnValue:
    name, note = request.form.get("name", ""), request.form.get("note", "")
    current.collection().lists.describe(found(list_id)[0].id, name, note)
    return _to(list_id)


@blueprint.post("/list/<int:list_id>/delete")
def delete(list_id: int) -> ResponseReturnValue:
    listed, _ = found(list_id)
    current.collection().lists.delete(list_id)
    flash(f"Deleted “{listed.name}”. Its findings stay in the collection.")
    return redirect(url_for(".index"), 303)


@blueprint.post("/list/<int:list_id>/entry/<int:entry_id>")
def change(list_id: int, entry_id: int) -> ResponseReturnValue:
    """The note is saved whichever button was pressed, so moving an entry loses no typing."""
    lists, form = current.collection().lists, request.form
    if entry_id not in [entry.id for entry in found(list_id)[1]]:
        abort(404, "the list no longer has this entry")
    if "drop" in form:
        lists.drop(entry_id)
        return _to(list_id)
    if "note" in form:
        lists.annotate(entry_id, form["note"])
    if (position := form.get("position", type=int)) is not None:
        lists.move(entry_id, min(position, MAX_ENTRIES))
    return _to(list_id, entry_id)


def found(list_id: int) -> tuple[FindingList, list[Entry]]:
    lists = current.collection().lists
    listed = lists.get(list_id) or abort(404, "there is no such list; it may have been deleted")
    return listed, lists.entries(list_id)


def _to(list_id: int, entry_id: int | None = None) -> ResponseReturnValue:
    anchor = None if entry_id is None else f"entry-{entry_id}"
    return redirect(url_for(".page", list_id=list_id, _anchor=anchor), 303)


def hit_of(entry: Entry) -> Hit | None:
    return Hit(entry.item, entry.finding) if entry.item and entry.finding else None


def _described(listed: FindingList) -> Json:
    return asdict(listed) | {"page": url_for(".page", list_id=listed.id)}


def _entry_json(entry: Entry) -> Json:
    hit = hit_of(entry)
    return {"id": entry.id, "note": entry.note, "quotation": entry.quotation} | {
        "finding": hit and hit_json(hit, current.vocabulary()),
        "citation": hit and citation(hit.item, hit.finding),
    }
