"""How a panel liked a smell: what its members reported, beside what models predicted."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

from smellkg.records import Observation, Procedure

_AS_NUMBER = {"like": 1.0, "neutral": 0.0, "dislike": 0.0}


@dataclass(frozen=True)
class Liking:
    """Each participant counts once. A value is a mean rating, or else the share who like it."""

    procedure: Procedure
    is_rating: bool
    participants: int
    trials: int
    reported: float | None
    predicted: float | None  # None if the model does no better than its baselines
    simulated: bool


def liking(observations: Iterable[Observation]) -> list[Liking]:
    """One for each model, since their studies may have used different scales."""
    by_model: dict[tuple[Procedure, bool], list[Observation]] = defaultdict(list)
    for each in observations:
        by_model[each.procedure, each.simulated].append(each)
    return [
        Liking(
            procedure,
            is_rating=not any(each.result in _AS_NUMBER for each in trials),
            participants=len({each.participant for each in trials}),
            trials=len(trials),
            reported=_mean((each.participant, each.reported) for each in trials),
            predicted=_mean((e.participant, e.result) for e in trials if procedure.beats_baselines),
            simulated=simulated,
        )
        for (procedure, simulated), trials in by_model.items()
    ]


def _mean(answers: Iterable[tuple[str | None, str | float | None]]) -> float | None:
    of_participant = defaultdict(list)
    for participant, answer in answers:
        if (number := _AS_NUMBER.get(answer) if isinstance(answer, str) else answer) is not None:
            of_participant[participant].append(number)
    return fmean(map(fmean, of_participant.values())) if of_participant else None
