"""A model's predictions as observations of concepts."""

from collections.abc import Iterable
from math import ceil

from sensing.model import Model, Prediction
from sensing.model_file import model_version
from smellkg.errors import SmellKGError
from smellkg.records import Description, Observation, Problem, Procedure
from smellkg.vocabulary import Concept, Vocabulary

SUBSTANCE = "substance"
_CURVE_POINTS = 60
_MOST_CURVES = 12


def observe(
    model: Model,
    predictions: Iterable[Prediction],
    vocabulary: Vocabulary,
    *,
    name: str,
    about: str | None = None,
    sample: bool = False,
) -> tuple[list[tuple[Description, Observation]], list[Problem]]:
    """The records for `Collection.attach`, and a remark for each prediction that is left out.

    A predicted substance is of its own concept. A grade or an amount is of the sample's: `about`,
    or else the study's `concept` column. `name` is the model's; `sample` marks the demo's records.
    """
    if about and not vocabulary.find(about):
        raise SmellKGError(f"--about {about!r} is no concept of the vocabulary")
    score = model.score
    procedure = Procedure(
        name,
        model_version(model),
        model.method,
        score.metric,
        score.value,
        score.interval,
        model.baseline,
        model.protocol,
    )
    substances = {label: vocabulary.find(label) for label in model.target.classes or ()}
    records, problems = [], []
    for prediction in predictions:
        row = prediction.row
        subject = about or row.columns.get("concept") or model.concept
        try:
            observed, concept = _link(model, name, prediction, subject, substances, vocabulary)
        except SmellKGError as error:
            problems.append(Problem(f"{row.name}: not attached: {error}", failed=False))
            continue
        observation = Observation(
            recording=row.digest,
            instrument=model.kind,
            observed=observed,
            result=prediction.value,
            concept=concept.iri,
            procedure=procedure,
            probabilities=prediction.probabilities,
            time=row.recordings[0].time,
            simulated=model.simulated or row.simulated,
            signal={
                channel: [float(f"{v:.5g}") for v in curve[:: ceil(len(curve) / _CURVE_POINTS)]]
                for channel, curve in list(prediction.curves.items())[-_MOST_CURVES:]
            },
        )
        records.append((Description(title=row.title, sample=sample), observation))
    return records, problems


def _link(
    model: Model,
    name: str,
    prediction: Prediction,
    subject: str | None,
    substances: dict[str, Concept | None],
    vocabulary: Vocabulary,
) -> tuple[str, Concept]:
    """What was observed, and of what. `subject` is what the sample is said to be."""
    if prediction.unfamiliar:
        raise SmellKGError("it is unlike the training data")
    column = model.target.column
    if subject:
        if not (concept := vocabulary.find(subject)):
            raise SmellKGError(f"its concept, {subject!r}, is not in the vocabulary")
        # If the model can predict that very concept, the column only gives the right answer.
        if concept not in substances.values():
            # A column called "label" names no property, but two models' amounts must stay apart.
            return name if column in ("label", "class") else column, concept
    if not substances:
        raise SmellKGError(f"say with --about what this is the {column} of")
    if not (concept := substances[str(prediction.value)]):
        raise SmellKGError(
            f"{prediction.value!r} is no concept of the vocabulary; "
            "if it is a grade, say of what with --about"
        )
    return SUBSTANCE, concept
