"""Training on a study, and predicting with the result.

model, evaluation = train(read_study(folder, "enose"))
predictions, problems = model.predict(model.read(other_folder))
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sensing.design import Design, Options, conform
from sensing.evaluation import Evaluation, batches_of, cross_validate, score_on
from sensing.instruments import Layout
from sensing.labels import Target
from sensing.learning.predictor import Predictor
from sensing.recordings import Array
from sensing.scores import Score
from sensing.study import Row, Study, read_study


@dataclass(frozen=True)
class Prediction:
    row: Row
    value: str | float
    probabilities: dict[str, float]  # the likeliest first; empty for an amount
    unfamiliar: bool
    held_out: bool  # the model was trained on it, so this is its out-of-fold prediction
    corrected: bool  # for drift
    curves: dict[str, Array]
    faults: list[str]  # in the channels that the model uses


@dataclass(frozen=True)
class Model:
    kind: str
    layouts: list[Layout]
    target: Target
    predictor: Predictor
    score: Score
    baseline: float
    protocol: str
    concept: str | None  # what all the study's samples were of, if it said
    simulated: bool
    trained_on: dict[str, int]  # a row's digest, and its place in the next two arrays
    held_out_scores: Array
    held_out_unfamiliar: Array

    @property
    def method(self) -> str:
        return " + ".join(self.predictor.choice_.chosen_)

    def read(
        self, path: Path, pair: Path | None = None, settings: Mapping[str, str] | None = None
    ) -> Study:
        """A file, a folder or a manifest, read as the training study was."""
        tables = [layout.one_per_row for layout in self.layouts]
        return read_study(path, self.kind, pair=pair, settings=settings, tables=tables)

    def predict(self, study: Study, drift: bool = True) -> tuple[list[Prediction], list[str]]:
        """A prediction for each usable row, and a line for each of the others."""
        study, X = conform(study, self.layouts)
        if not study.rows:
            return [], study.problems
        verdict = self.predictor.judge(X, batches_of(study.rows) if drift else None)
        classes = self.target.classes
        predictions = []
        for n, row in enumerate(study.rows):
            scores = np.exp(verdict.scores[n]) if classes else verdict.scores[n]
            unfamiliar = verdict.unfamiliar[n]
            if (place := self.trained_on.get(row.digest)) is not None:
                scores, unfamiliar = self.held_out_scores[place], self.held_out_unfamiliar[place]
            ranked = np.argsort(-scores, kind="stable")
            predictions.append(
                Prediction(
                    row,
                    value=classes[ranked[0]] if classes else float(scores[0]),
                    probabilities={classes[k]: float(scores[k]) for k in ranked} if classes else {},
                    unfamiliar=bool(unfamiliar),
                    held_out=place is not None,
                    corrected=place is None and bool(verdict.corrected[n]),
                    curves={
                        name: curve
                        for layout, signal in zip(self.layouts, X[n], strict=True)
                        for name, curve in layout.curves(signal).items()
                    },
                    faults=[
                        fault
                        for layout, recording in zip(self.layouts, row.recordings, strict=True)
                        for fault in recording.faults
                        if fault.partition(": ")[0] not in layout.left_out
                    ],
                )
            )
        return predictions, study.problems


def train(study: Study, options: Options | None = None) -> tuple[Model, Evaluation]:
    """A model of the whole study, which carries its cross-validated score."""
    return fit(Design.of(study, options or Options()))


def fit(design: Design, test: Study | None = None) -> tuple[Model, Evaluation]:
    """As `train`. Given a `test` study, the model carries its score on that."""
    predictor = design.predictor().fit(design.X, design.y, design.grouping.groups)
    tested = score_on(design, predictor, test) if test else None  # a bad test study fails early
    folds = evaluation = cross_validate(design, design.grouping, compare=False)
    if tested:
        evaluation = replace(tested, parts=[replace(tested.parts[0], by_method={})])
    elif design.scored_by is not design.grouping:
        evaluation = cross_validate(design, design.scored_by, compare=False)
    rows = design.study.rows
    concepts = {row.columns.get("concept") for row in rows}
    never_learnt = np.isin(design.y, design.grouping.lone_classes(design.y))
    # A whole recording whose trials were trained on gets the mean of their predictions.
    members: dict[str, list[int]] = defaultdict(list)
    for n, row in enumerate(rows):
        for digest in dict.fromkeys([row.digest, row.source]):
            members[digest].append(n)
    scores, unfamiliar = folds.gather("scores"), folds.gather("unfamiliar") | never_learnt
    model = Model(
        kind="+".join(design.study.instruments),
        layouts=list(design.layouts.values()),
        target=design.target,
        predictor=predictor,
        score=evaluation.scores[evaluation.method],
        baseline=max(evaluation.baselines.values()),
        protocol=evaluation.protocol,
        concept=concepts.pop() if len(concepts) == 1 else None,
        simulated=design.study.simulated,
        trained_on={digest: place for place, digest in enumerate(members)},
        held_out_scores=np.array([scores[each].mean(axis=0) for each in members.values()]),
        held_out_unfamiliar=np.array([unfamiliar[each].all() for each in members.values()]),
    )
    return model, evaluation
