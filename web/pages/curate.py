"""The owner's desk: uploads and their progress, and the corrections as training data."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from zipfile import ZipFile

from flask import Blueprint, Response, abort, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from smellkg.json_output import Json
from smellkg.sources.descriptions import describe_fields
from web import adding, current, uploads
from web.access import require_owner
from web.allowances import JOBS, UPLOAD_BYTES, UPLOAD_FILES, spend
from web.jobs import Work

blueprint = Blueprint("curate", __name__)
blueprint.before_request(require_owner)

DESCRIBED = ("title", "author", "date", "place", "rights", "source_url")
ITEMS_LINKED = 8


@blueprint.get("/curate")
def page() -> str:
    site, item = current.site(), current.collection().database.item
    jobs = site.jobs.newest_first()
    return render_template(
        "curate.html",
        jobs=jobs,
        stored={j.number: list(filter(None, map(item, j.items[:ITEMS_LINKED]))) for j in jobs},
        unembedded=site.collection.searcher.passages_without_meaning(),
        reviewed=site.collection.search("", {"confidence": "confirmed"}, limit=0).total,
        most_bytes=UPLOAD_BYTES,
        most_files=UPLOAD_FILES,
    )


@blueprint.get("/curate.json")
def twin() -> Json:
    site = current.site()
    return {
        "jobs": [asdict(job) for job in site.jobs.newest_first()],
        "passages_without_meaning": site.collection.searcher.passages_without_meaning(),
        "sensor_models": list(site.settings.sensor_models),
    }


@blueprint.post("/curate/upload")
def upload() -> ResponseReturnValue:
    typed = describe_fields(**{name: request.form.get(name) for name in DESCRIBED})
    sent = _upload()
    return _started(sent.title, partial(adding.add, current.collection(), sent, typed))


@blueprint.post("/curate/predict")
def predict() -> ResponseReturnValue:
    name, about = request.form.get("model", ""), request.form.get("about", "").strip() or None
    model = current.site().settings.sensor_models.get(name)
    if not model:
        abort(400, "choose one of the models that `smellkg serve --sensor-model` was given")
    if about and not current.vocabulary().find(about):
        abort(400, f"the vocabulary has no concept called “{about}”")
    sent = _upload()
    work = partial(adding.predict, current.collection(), sent, name, model, about)
    return _started(sent.title, work)


@blueprint.post("/curate/embed")
def embed() -> ResponseReturnValue:
    spend(JOBS)
    return _started("Search by meaning", partial(adding.embed, current.collection()))


@blueprint.get("/curate/training-data.zip")
def training_data() -> Response:
    archive = TemporaryFile()  # noqa: SIM115 (the response closes it)
    with TemporaryDirectory() as scratch, ZipFile(archive, "w") as packed:
        if not any(current.collection().write_training_data(scratch)):
            abort(404, "nothing has been corrected yet")
        for path in sorted(Path(scratch).rglob("*")):
            packed.write(path, path.relative_to(scratch))
    archive.seek(0)
    return send_file(archive, as_attachment=True, download_name="training-data.zip")


def _upload() -> uploads.Upload:
    spend(JOBS)
    files = [file for file in request.files.getlist("files") if file]
    return uploads.Upload(files) if files else abort(400, "choose at least one file")


def _started(title: str, work: Work) -> ResponseReturnValue:
    current.site().jobs.start(title, work)
    return redirect(url_for(".page"), 303)
