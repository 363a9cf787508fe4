"""The sample collection: model-written passages, four pictures and two simulated studies.

Only the inputs are made up. What the site shows of them is what the models found.
"""

import shutil
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from detectors import hub
from smellkg import Collection, SmellKGError
from smellkg.records import Description, Problem
from smellkg.sources import Source

HERE = Path(__file__).parent
DRINKS = ("coffee", "tea", "wine", "beer")
NEW_RECORDINGS = 2  # of each drink
FINISHED = "demo finished"  # a setting of the collection


def build_demo(
    folder: Path, say: Callable[[str], None], on_problem: Callable[[Problem], None]
) -> Collection:
    """Make the collection, or bring it up to date. Somebody's own collection is refused."""
    is_new = not folder.exists()
    collection = Collection.create(folder)
    if not all(item.description.sample for item in collection.items()):
        raise SmellKGError(
            f"{folder} is a collection of your own. Show it with `smellkg serve -c`, "
            "or give the demo a new folder."
        )
    try:
        _fill(collection, say, on_problem)
    except BaseException:
        if is_new:  # `serve` would show a part of the samples as if it were all
            collection.database.connection.close()
            shutil.rmtree(folder, ignore_errors=True)
        raise
    say(f"The samples are in {folder}.")
    return collection


def _fill(
    collection: Collection, say: Callable[[str], None], on_problem: Callable[[Problem], None]
) -> None:
    """Each step can be done again, so this also finishes a run that was killed."""
    from smellkg.observations import simulated_likings

    hub.download_all()
    if is_unfinished := not collection.database.setting(FINISHED):
        say("Reading the sample texts and pictures.")
    collection.add_sources(_sources(), on_problem)
    if is_unfinished:
        say("Training and scoring an e-nose model on a simulated study.")
        _measure(collection, on_problem)
        say("Predicting what a simulated panel likes, from its EEG and an e-nose.")
        collection.attach(simulated_likings(DRINKS, collection.vocabulary, collection.pseudonym))
    collection.embed()
    collection.database.set_setting(FINISHED, "yes")


def _sources() -> Iterator[Source]:
    listed = tomllib.loads((HERE / "samples.toml").read_text("utf-8"))
    for entry in listed["passages"]:
        yield _sample(HERE / "passages" / entry.pop("file"), Description(**entry))
    for entry in listed["pictures"]:
        path = Path(str(files(entry.pop("package"))), entry.pop("file"))
        yield _sample(path, Description(**entry))


def _sample(path: Path, description: Description) -> Source:
    """Its id keeps it one item, wherever the packages are installed."""
    marked = replace(description, sample=True, catalogue_id=f"sample-{path.stem}")
    return replace(Source.of(path), origin=f"demo:{path.name}", description=marked)


def _measure(collection: Collection, on_problem: Callable[[Problem], None]) -> None:
    """Train on one simulated study, and attach the predictions for recordings from another."""
    from sensing.model import train
    from sensing.simulate import enose_study
    from sensing.study import read_study
    from smellkg.observations import attach_predictions

    with TemporaryDirectory() as scratch:
        model, _ = train(read_study(enose_study(Path(scratch, "training"), DRINKS), "enose"))
        unseen = enose_study(Path(scratch, "unseen"), DRINKS, NEW_RECORDINGS, seed=1)
        predictions, _ = model.predict(model.read(unseen))
    attached = attach_predictions(collection, model, predictions, name="sample drinks", sample=True)
    for problem in attached.left_out:
        on_problem(problem)
