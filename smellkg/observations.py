"""A model's predictions as observations of concepts.

Where people took part, nothing that a user named enters a record: files, folders and models are
often named after them.
"""

import hashlib
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import ceil, isfinite
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sensing.cells import spelling_key
from sensing.eeg.simulate import preference_study
from sensing.errors import SensingError
from sensing.model import Model, Prediction, train
from sensing.model_file import model_version
from sensing.numerals import parse_numbers
from sensing.panel import names_liking, subject_of, verdicts
from sensing.study import ANNOTATION, Row, read_study
from smellkg.errors import SmellKGError
from smellkg.records import LIKING, Description, Observation, Problem, Procedure
from smellkg.vocabulary import Concept, Vocabulary

if TYPE_CHECKING:
    from smellkg.collection import Collection

SUBSTANCE = "substance"
_CURVE_POINTS = 60
_MOST_CURVES = 12
_NAMELESS_COLUMNS = ("label", "class", ANNOTATION)

Record = tuple[Description, Observation]


class Attached(NamedTuple):
    observations: list[Observation]
    left_out: list[Problem]
    changed: int


def attach_predictions(
    collection: "Collection",
    model: Model,
    predictions: Iterable[Prediction],
    *,
    name: str,
    about: str | None = None,
    sample: bool = False,
) -> Attached:
    """`observe` with the collection's concepts and pseudonyms, and store the records."""
    vocabulary, pseudonym = collection.vocabulary, collection.pseudonym
    records, left_out = observe(
        model, predictions, vocabulary, name=name, about=about, sample=sample, pseudonym=pseudonym
    )
    return Attached([each for _, each in records], left_out, collection.attach(records))


def check_attachable(model: Model) -> None:
    if model.identifies:
        raise SmellKGError(
            "this model tells who was recorded, and identities never enter a collection; "
            "leave out --attach"
        )


def observe(
    model: Model,
    predictions: Iterable[Prediction],
    vocabulary: Vocabulary,
    *,
    name: str,
    about: str | None = None,
    sample: bool = False,
    pseudonym: Callable[[str], str] | None = None,
) -> tuple[list[Record], list[Problem]]:
    """The records for `Collection.attach`, and a remark for each cause of leaving some out.

    A predicted substance is of its own concept. A liking, a grade or an amount is of the sample's:
    `about`, or else the study's `concept` column, or a liking's `stimulus`. `name` is the model's;
    `sample` marks the demo's records. Subjects need the collection's `pseudonym`.
    """
    check_attachable(model)
    if about and not vocabulary.find(about):
        raise SmellKGError(f"--about {about!r} is no concept of the vocabulary")
    predictions = list(predictions)
    named = any(subject_of(prediction.row) for prediction in predictions)
    if named and not pseudonym:
        raise SmellKGError("a study with subjects can be observed only under pseudonyms")
    observer = _Observer(
        model, vocabulary, name, private=named or model.panel or "eeg" in model.kind
    )
    records = []
    left_out: dict[str, list[Row]] = defaultdict(list)
    for prediction in predictions:
        row = prediction.row
        participant = pseudonym(subject_of(row)) if pseudonym and subject_of(row) else None
        try:
            observation = observer.observation(prediction, about, participant)
        except SmellKGError as error:
            left_out[str(error)].append(row)
            continue
        title = row.title
        if observer.private:
            title = f"{participant or 'A panellist'} smells {vocabulary[observation.concept].label}"
        records.append((Description(title=title, sample=sample), observation))
    return records, [_remark(cause, rows) for cause, rows in left_out.items()]


def _remark(cause: str, rows: list[Row]) -> Problem:
    more = f" and {len(rows) - 1} more" if len(rows) > 1 else ""
    return Problem(f"{rows[0].name}{more}: not attached: {cause}", failed=False)


def simulated_likings(
    concepts: Sequence[str], vocabulary: Vocabulary, pseudonym: Callable[[str], str]
) -> list[Record]:
    """For the demo: a simulated panel of six smells each concept, the best liked first, four times.

    The records hold the default model's out-of-fold predictions, and are marked as samples.
    """
    with tempfile.TemporaryDirectory() as folder:
        study = read_study(preference_study(Path(folder), concepts, 6, 4), "enose+eeg")
    model, _ = train(study)
    predictions, _ = model.predict(study)
    return observe(model, predictions, vocabulary, name="", sample=True, pseudonym=pseudonym)[0]


class _Observer:
    """What all of one model's observations share."""

    def __init__(self, model: Model, vocabulary: Vocabulary, name: str, private: bool) -> None:
        self.model, self.vocabulary, self.private = model, vocabulary, private
        column, classes = model.target.name, model.target.classes or ()
        self.substances = {label: vocabulary.find(label) for label in classes}
        self.verdicts = verdicts(column, classes) or {}
        self.is_rating = (
            not self.verdicts
            and names_liking(column, private)
            and all(_number(label) is not None for label in classes)
        )
        self.is_liking = self.is_rating or bool(self.verdicts)
        # A column called "label" names no property, but two models' amounts must stay apart.
        self.property = name if column in _NAMELESS_COLUMNS else column
        if self.is_liking:
            self.property = LIKING
        elif private and column in _NAMELESS_COLUMNS:
            self.property = " or ".join(classes[:3]) or "amount"
        protocol = model.protocol
        if private:
            name = f"{SUBSTANCE if all(self.substances.values()) and classes else self.property}"
            name += f" from {model.kind}"
            protocol = "tested on another study" if protocol.startswith("tested on") else protocol
        score = model.score
        self.procedure = Procedure(
            name,
            model_version(model),
            model.method,
            score.metric,
            score.value,
            score.interval,
            model.baseline,
            protocol,
            model.stimulus_baseline,
        )
        unexplained = not self.is_liking and not all(self.substances.values())
        if unexplained and "eeg" in model.kind and not model.panel:
            raise SmellKGError(
                "this model's study had no subject column, so its classes may be people; "
                "add the column and train again"
            )

    def observation(
        self, prediction: Prediction, about: str | None, participant: str | None
    ) -> Observation:
        if prediction.never_learnt:
            raise SmellKGError(
                "it is a training recording, and its whole class was held out with it, so there is "
                "no honest prediction. Record the class on another day or in another group; or "
                "train with `--group recording`, whose score is less strict"
            )
        if prediction.unfamiliar:
            raise SmellKGError("it is unlike the training data")
        row, model = prediction.row, self.model
        observed, concept = self._link(prediction, about)
        probabilities: dict[str, float] = defaultdict(float)
        for label, chance in prediction.probabilities.items():
            probabilities[self.verdicts.get(label, label)] += chance
        result = prediction.value
        if self.verdicts:
            result = max(probabilities, key=probabilities.__getitem__)
        elif self.is_rating and isinstance(result, str):
            (result,) = parse_numbers([result])
        recording = row.digest
        if participant and "eeg" not in model.kind:  # several people may judge one sample
            recording = hashlib.sha256((recording + participant).encode()).hexdigest()[:32]
        return Observation(
            recording=recording,
            instrument=model.kind,
            observed=observed,
            result=result,
            concept=concept.iri,
            procedure=self.procedure,
            probabilities=dict(probabilities),
            time=row.recordings[0].time,
            simulated=model.simulated or row.simulated,
            signal={
                channel: [float(f"{v:.5g}") for v in curve[:: ceil(len(curve) / _CURVE_POINTS)]]
                for channel, curve in list(prediction.curves.items())[-_MOST_CURVES:]
            },
            participant=participant,
            reported=self._reported(row),
        )

    def _reported(self, row: Row) -> str | float | None:
        """Only a value that the model could give: any other text may be a name."""
        target = self.model.target
        cell = row.columns.get(target.column) or row.columns.get(ANNOTATION, "")
        if target.classes is None or self.is_rating:
            return _number(row.columns.get(target.column, ""))
        if self.verdicts:
            return (verdicts(target.column, [*target.classes, cell]) or {}).get(cell)
        return next((c for c in target.classes if spelling_key(c) == spelling_key(cell)), None)

    def _link(self, prediction: Prediction, about: str | None) -> tuple[str, Concept]:
        """What was observed, and of what."""
        columns = prediction.row.columns
        stimulus = self.vocabulary.find(columns.get("stimulus", "")) if self.is_liking else None
        said = about or columns.get("concept") or (None if stimulus else self.model.concept)
        concept = self.vocabulary.find(said) if said else stimulus
        if said and not concept:
            raise SmellKGError(f"its concept, {said!r}, is not in the vocabulary")
        # If the model can predict that very concept, the column only gives the right answer.
        if concept and (self.is_liking or concept not in self.substances.values()):
            return self.property, concept
        if self.is_liking or not self.substances:
            what = LIKING if self.is_liking else self.model.target.column
            raise SmellKGError(f"say with --about what this is the {what} of")
        if not (concept := self.substances[str(prediction.value)]):
            raise SmellKGError(
                f"{prediction.value!r} is no concept of the vocabulary; "
                "if it is a grade, say of what with --about"
            )
        return SUBSTANCE, concept


def _number(cell: str) -> float | None:
    try:
        (number,) = parse_numbers([cell.removesuffix("%")])
    except SensingError:
        return None
    return number if isfinite(number) else None
