"""The visitor's words for the collection's terms and numbers."""

KINDS = {"picture": "picture", "text": "passage", "observation": "measurement"}
FACETS = {
    "kind": "Kind",
    "language": "Language",
    "century": "Period",
    "place": "Place",
    "tone": "Pleasant or foul",
}
_INSTRUMENTS = {"enose": "electronic nose", "spectra": "spectrometer", "eeg": "EEG"}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(fraction: float) -> str:
    """Never rounded to a certainty that the model did not have."""
    if 0.99 < fraction < 1:
        return ">99%"
    return "<1%" if 0 < fraction < 0.01 else f"{fraction:.0%}"


def score(value: float, metric: str) -> str:
    return percent(value) if metric == "accuracy" else f"{value:.2f}"


def instrument(name: str) -> str:
    return " and ".join(_INSTRUMENTS.get(part, part) for part in name.split("+"))
