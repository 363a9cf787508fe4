"""The jobs that add to a collection: uploaded texts, pictures and recordings, and embeddings."""

import threading
from dataclasses import replace
from typing import TYPE_CHECKING

from smellkg import Collection
from smellkg.adding import observation_id
from smellkg.records import Description, Problem
from smellkg.sources import Source, gather
from smellkg.sources.descriptions import filled
from smellkg.storage.files import content_digest
from web.display.wording import counted
from web.jobs import Job
from web.uploads import Upload

if TYPE_CHECKING:
    from sensing.model import Model


def add(collection: Collection, upload: Upload, typed: Description, job: Job) -> str:
    """A `metadata` table among the files describes them, and `typed` fills its gaps."""
    with upload.used_by(job):
        sources = []
        for each in gather([upload.folder]):
            if isinstance(each, Problem):
                job.problems.append(each)
            elif each.kind == "rdf":
                job.problems.append(Problem(f"{each.name}: RDF is imported by `smellkg add`"))
            else:
                sources.append(_as_uploaded(each, typed))
        job.total = len(sources)
        report = collection.add_sources(sources, job.problems.append, on_analysed=job.advance)
        job.items += [i for each in sources for i in collection.database.ids_from(each.origin)]
        job.done = job.total
    return f"Added {counted(report.added, 'file')}" + (
        f"; {report.unchanged} already here." if report.unchanged else "."
    )


def predict(
    collection: Collection, upload: Upload, name: str, model: "Model", about: str | None, job: Job
) -> str:
    from smellkg.observations import attach_predictions

    job.total = 3
    with upload.used_by(job):
        upload.keep_to_its_own_files()
        study = model.read(upload.paths[0] if len(upload.paths) == 1 else upload.folder)
        job.advance()
        predictions, unusable = model.predict(study)
        job.advance()
        attached, left_out, changed = attach_predictions(
            collection, model, predictions, name=name, about=about
        )
        job.problems += [*map(Problem, unusable), *left_out]
        job.items += map(observation_id, attached)
        job.advance()
    predicted = counted(len(predictions), "prediction")
    return f"Attached {len(attached)} of {predicted}; {changed} new or changed."


def embed(collection: Collection, job: Job) -> str:
    waiting, finished = collection.searcher.passages_without_meaning, threading.Event()

    def watch() -> None:
        while not finished.wait(1):
            job.done = max(job.total - waiting(), 0)

    job.total = waiting()
    threading.Thread(target=watch, daemon=True).start()
    try:
        return f"{counted(collection.embed(), 'more passage')} can be found by meaning."
    finally:
        finished.set()


def _as_uploaded(source: Source, typed: Description) -> Source:
    """Known by its name and content: sent twice it is one item, and a namesake is another."""
    origin = f"upload:{content_digest(source.path)[:20]}/{source.name}"
    description = filled(source.description, typed)
    return replace(source, origin=origin, description=description)
