"""The visitor's words for the collection's terms and numbers."""

from typing import Protocol

from smellkg.records import UNSCORED, Review

KINDS = {"picture": "picture", "text": "passage", "observation": "measurement"}
_INSTRUMENTS = {"enose": "electronic nose", "spectra": "spectrometer", "eeg": "EEG"}


class Scored(Protocol):
    @property
    def score(self) -> float: ...
    @property
    def review(self) -> Review | None: ...


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(fraction: float) -> str:
    """Never rounded to a certainty that the model did not have."""
    if 0.99 < fraction < 1:
        return ">99%"
    return "<1%" if 0 < fraction < 0.01 else f"{fraction:.0%}"


def sureness(found: Scored) -> str:
    """Empty if an import states no score."""
    return found.review or ("" if found.score == UNSCORED else f"{percent(found.score)} sure")


def score(number: float, metric: str) -> str:
    return percent(number) if metric == "accuracy" else f"{number:.2f}"


def value(result: str | float) -> str:
    return result.replace("_", " ") if isinstance(result, str) else f"{result:.4g}"


def likeliest(probabilities: dict[str, float], most: int) -> list[tuple[str, float]]:
    return sorted(probabilities.items(), key=lambda each: -each[1])[:most]


def instrument(name: str) -> str:
    return " and ".join(_INSTRUMENTS.get(part, part) for part in name.split("+"))
