"""A study made ready to learn from: its signals, its labels and its groups."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from sensing.cells import column_name, spelling_key
from sensing.eeg.layout import ElectrodeLayout, share_sensors
from sensing.eeg.networks import Training
from sensing.errors import SensingError
from sensing.grouping import Grouping, choose_grouping, find_days
from sensing.instruments import INSTRUMENTS, Layout, instrument_names
from sensing.labels import Target
from sensing.learning.method import Choice, Joined, signal_table
from sensing.learning.predictor import Predictor
from sensing.methods import AUTO, find_methods
from sensing.panel import is_identity, subject_column, subject_of
from sensing.recordings import Array
from sensing.study import Study


@dataclass(frozen=True)
class Options:
    """What the user may decide. Whatever is left out is found from the study."""

    label: str | None = None
    group: str | None = None
    methods: tuple[str, ...] = (AUTO,)
    task: str | None = None  # "classes" or "amount"
    sensors: tuple[str, ...] = ()
    drift: bool = True
    choose: bool = True  # among several methods; otherwise the first is the answer
    folds: int | None = None
    training: Training = field(default_factory=Training)  # of networks


@dataclass(frozen=True)
class Design:
    study: Study  # only the rows that can be used; the others are among its problems
    options: Options
    target: Target
    layouts: dict[str, Layout]  # by instrument
    X: Array
    y: Array
    grouping: Grouping  # for choosing methods
    scored_by: Grouping  # for the score and held-out predictions: the same, or else the day
    notes: list[str]

    @classmethod
    def of(cls, study: Study, options: Options) -> Self:
        target = Target.of(study, options.label, options.task)
        study = labelled(study, target)
        layouts = _layouts(study, target, options)
        study, X = conform(study, list(layouts.values()))
        if not study.rows:
            raise SensingError(study.problems[0])
        # A class may have gone with its unusable files.
        target = Target.of(study, target.column, "classes" if target.classes else "amount")
        y = target.values(study.rows)
        grouping = choose_grouping(study, y, target.column, options.group)
        scored_by, notes = _consider_days(study, target, y, grouping, asked=bool(options.group))
        notes += _notes(study, layouts.values())
        return cls(study, options, target, layouts, X, y, grouping, scored_by, notes)

    @property
    def identifies(self) -> bool:
        """Whether it tells from EEG who was recorded."""
        return any(isinstance(a, ElectrodeLayout) and a.identifies for a in self.layouts.values())

    def predictor(self, keep_all: bool = False) -> Predictor:
        layouts = list(self.layouts.values())
        amounts = self.target.classes is None
        methods = find_methods(self.options.methods, self.layouts, amounts, self.options.training)
        follows_drift = self.options.drift and AUTO in self.options.methods and len(layouts) == 1
        drift = layouts[0].drift_features() if follows_drift else None
        return Predictor(
            Choice(methods, self.grouping.is_time, keep_all, self.options.choose),
            [Joined({n: f}) for n, layout in enumerate(layouts) for f in layout.fingerprints()],
            Joined({0: drift}) if drift else None,
        )


def _layouts(study: Study, target: Target, options: Options) -> dict[str, Layout]:
    labels = {target.column, column_name(options.group or "")}
    paired = len(study.instruments) > 1 and "eeg" in study.instruments
    layouts = []
    for column, instrument in enumerate(study.instruments):
        recordings = [row.recordings[column] for row in study.rows]
        sensors = share_sensors(options.sensors, instrument, paired)
        layout = INSTRUMENTS[instrument].layout(recordings, sensors, labels)
        if isinstance(layout, ElectrodeLayout):
            subjects = [spelling_key(subject_of(row)) for row in study.rows]
            layout = layout.for_panel(subjects, is_identity(study, target.column))
        layouts.append(layout)
    return dict(zip(instrument_names(study.instruments), layouts, strict=True))


def _consider_days(
    study: Study, target: Target, y: Array, grouping: Grouping, asked: bool
) -> tuple[Grouping, list[str]]:
    """What to score by, and what to say of it. A class from one day is told by its day."""
    days = None if grouping.is_time else find_days(study.rows, target.column)
    if days is None:
        return grouping, []
    day = days.name
    if days.count == 1:
        return grouping, [f"All is from one {day}, so the score says nothing of another."]
    # One panellist's day is not another's, so held-out subjects' EEG shares no day's quirks.
    if study.instruments == ("eeg",) and subject_column([grouping.name]):
        lone = ", ".join(days.lone_classes(y)[:10])
        return grouping, [f"On only one {day}, and so confounded with it: {lone}."] * bool(lone)
    if set(days.lone_classes(y)) - set(grouping.lone_classes(y)) and not asked:
        return days, [
            f"Classes go with the {day} of recording, so each {day} is held out whole. "
            f"With --group {grouping.name} the score is within a {day}, and flatters."
        ]
    shared = f"Held-out rows share their {day} with training rows: expect less on a new {day}."
    if not (tied := days.lone_classes(y)):
        return grouping, [shared]
    return grouping, [
        shared,
        f"In only one {day}: {_some(tied)}. Such a class may be told by its {day} alone, "
        "which flatters this score.",
    ]


def _notes(study: Study, layouts: Iterable[Layout]) -> list[str]:
    notes = list(study.notes)
    if unused := [f"{name} ({why})" for one in layouts for name, why in one.left_out.items()]:
        notes.append(f"Channels left out: {', '.join(unused)}.")
    if faulty := sum(bool(r.faults) for row in study.rows for r in row.recordings):
        notes.append(
            f"{faulty} recordings have faults, which `sense inspect` lists; "
            "gaps in the channels in use are bridged."
        )
    if study.simulated:
        notes.append("The study is simulated: its scores show that the code works, and no more.")
    return notes


def lone_class_notes(grouping: Grouping, y: Array) -> list[str]:
    if not (lone := grouping.lone_classes(y)):
        return []
    return [
        f"In only one {grouping.name}: {_some(lone)}. A class that occurs in only one group is "
        f"confounded with it, and is always wrong when that {grouping.name} is held out."
    ]


def _some(names: list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if len(names) > 10 else "")


def labelled(study: Study, target: Target) -> Study:
    blank = [f"{row.name}: has no {target.column}" for row in study.rows if not target.labels(row)]
    rows = [row for row in study.rows if target.labels(row)]
    return replace(study, rows=rows, problems=study.problems + blank)


def conform(study: Study, layouts: Sequence[Layout]) -> tuple[Study, Array]:
    """The study without the rows that do not fit the layouts, and the others' signals as X."""
    rows, signals, problems = [], [], list(study.problems)
    for row in study.rows:
        try:
            signals.append([a.conform(r) for a, r in zip(layouts, row.recordings, strict=True)])
            rows.append(row)
        except SensingError as error:
            problems.append(str(error))
    for column, layout in enumerate(layouts):
        if isinstance(layout, ElectrodeLayout):
            # A file's trials are one person's, whether or not the study says whose.
            subjects = [spelling_key(subject_of(r)) or str(r.recordings[column].path) for r in rows]
            stimuli = [spelling_key(row.columns.get("stimulus", "")) for row in rows]
            layout.align([signal[column] for signal in signals], subjects, stimuli)
    return replace(study, rows=rows, problems=list(dict.fromkeys(problems))), signal_table(signals)
