"""Training on a study, and predicting with the result.

model, evaluation = train(read_study(folder, "enose"))
predictions, problems = model.predict(model.read(other_folder))
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from sensing.cells import spelling_key
from sensing.design import Design, Options, conform
from sensing.eeg.classical import Aligned
from sensing.eeg.layout import ElectrodeLayout
from sensing.evaluation import Evaluation, batches_of, cross_validate, score_on
from sensing.grouping import Grouping
from sensing.instruments import Layout
from sensing.labels import Target
from sensing.learning.predictor import Predictor
from sensing.panel import subject_column, subject_of
from sensing.recordings import Array
from sensing.scores import Score
from sensing.study import Row, Study, read_study

MISFILED_ODDS = 20  # another panellist must be so many times as likely as the one named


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
    unaligned: bool = False  # too few of its panellist's trials came with it
    misfiled: bool = False  # it seems to be another panellist's than the study says
    never_learnt: bool = False  # the fold that held it out had nothing of its class to learn from


@dataclass(frozen=True)
class Model:
    kind: str
    layouts: list[Layout]
    target: Target
    predictor: Predictor
    score: Score
    baseline: float  # of the majority, or the mean
    protocol: str
    concept: str | None  # what all the study's samples were of, if it said
    simulated: bool
    trained_on: dict[str, int]  # a row's digest, and its place in the next two arrays
    held_out_scores: Array
    held_out_unfamiliar: Array
    # Older files lack the rest.
    stimulus_baseline: float | None = None
    panel: bool = False  # the study named its subjects
    spans: dict[str, list[tuple[float, float, int]]] | None = None  # each source's rows' places
    never_learnt: list[int] | None = None  # the places whose whole class was held out with them

    @property
    def identifies(self) -> bool:
        """Whether it predicts who was recorded."""
        by_eeg = any(isinstance(one, ElectrodeLayout) and one.identifies for one in self.layouts)
        return by_eeg or bool(subject_column([self.target.column]))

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
        aligned = [m for m in self.predictor.choice_.methods_.values() if isinstance(m, Aligned)]
        never_learnt = set(self.never_learnt or ())
        predictions = []
        for n, row in enumerate(study.rows):
            scores = np.exp(verdict.scores[n]) if classes else verdict.scores[n]
            unfamiliar = verdict.unfamiliar[n]
            if places := self._places(row):
                scores = self.held_out_scores[places].mean(axis=0)
                unfamiliar = self.held_out_unfamiliar[places].all()
            ranked = np.argsort(-scores, kind="stable")
            probabilities = {classes[k]: float(scores[k]) for k in ranked} if classes else {}
            predictions.append(
                Prediction(
                    row,
                    value=classes[ranked[0]] if classes else float(scores[0]),
                    probabilities=probabilities,
                    unfamiliar=bool(unfamiliar),
                    held_out=bool(places),
                    corrected=not places and bool(verdict.corrected[n]),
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
                    unaligned=not places and any(m.stands_in(X[n : n + 1]) for m in aligned),
                    misfiled=self.identifies and self._is_misfiled(row, probabilities),
                    never_learnt=bool(places) and never_learnt.issuperset(places),
                )
            )
        return predictions, study.problems

    def filed_under(self, row: Row) -> str:
        """Whose recording the study says it is: by a column, or by its subfolder."""
        named = row.columns.get(self.target.column) or subject_of(row)
        return named or row.columns.get("label", "")

    def _is_misfiled(self, row: Row, probabilities: dict[str, float]) -> bool:
        claimed = spelling_key(self.filed_under(row))
        # A probability of 0 is that of a person whom the model has never met.
        chance = next((p for name, p in probabilities.items() if spelling_key(name) == claimed), 0)
        return 0 < MISFILED_ODDS * chance < max(probabilities.values())

    def _places(self, row: Row) -> list[int]:
        """Where the out-of-fold predictions are of the training rows that share its readings."""
        if row.digest in self.trained_on:
            return [self.trained_on[row.digest]]
        if self.spans is None:
            return [self.trained_on[row.source]] if row.source in self.trained_on else []
        start, end = row.span
        spans = self.spans.get(row.source, [])
        return [place for first, last, place in spans if min(end, last) - max(start, first) > 1e-6]


def train(study: Study, options: Options | None = None) -> tuple[Model, Evaluation]:
    """A model of the whole study, which carries its cross-validated score."""
    return fit(Design.of(study, options or Options()))


def fit(design: Design, test: Study | None = None) -> tuple[Model, Evaluation]:
    """As `train`. Given a `test` study, the model carries its score on that."""
    predictor = design.predictor().fit(design.X, design.y, design.grouping.groups)
    tested = score_on(design, predictor, test) if test else None  # a bad test study fails early
    folds = evaluation = cross_validate(design, design.scored_by, compare=False)
    if tested:
        evaluation = replace(tested, parts=[replace(tested.parts[0], by_method={})])
    rows = design.study.rows
    concepts = {row.columns.get("concept") for row in rows}
    never_learnt = np.isin(design.y, Grouping("fold", folds.blocks).lone_classes(design.y))
    # A whole recording whose trials were trained on gets the mean of their predictions.
    members: dict[str, list[int]] = defaultdict(list)
    for n, row in enumerate(rows):
        for digest in dict.fromkeys([row.digest, row.source]):
            members[digest].append(n)
    scores, unfamiliar = folds.gather("scores"), folds.gather("unfamiliar") | never_learnt
    trained_on = {digest: place for place, digest in enumerate(members)}
    spans = defaultdict(list)
    for row in rows:
        spans[row.source].append((*row.span, trained_on[row.digest]))
    model = Model(
        kind="+".join(design.study.instruments),
        layouts=list(design.layouts.values()),
        target=design.target,
        predictor=predictor,
        score=evaluation.scores[evaluation.method],
        baseline=evaluation.baselines["majority" if design.target.classes else "mean"],
        protocol=evaluation.protocol,
        concept=concepts.pop() if len(concepts) == 1 else None,
        simulated=design.study.simulated,
        trained_on=trained_on,
        held_out_scores=np.array([scores[each].mean(axis=0) for each in members.values()]),
        held_out_unfamiliar=np.array([unfamiliar[each].all() for each in members.values()]),
        stimulus_baseline=evaluation.baselines.get("stimulus"),
        panel=bool(subject_column(design.study.columns)),
        spans=dict(spans),
        never_learnt=[n for n, each in enumerate(members.values()) if never_learnt[each].all()],
    )
    return model, evaluation
