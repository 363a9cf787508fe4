"""A recording's curves as points for SVG."""

from typing import NamedTuple

SIDE = 100  # of the square that the points fill; the page stretches it


class Curve(NamedTuple):
    name: str
    points: str
    low: float
    high: float


def curves(signal: dict[str, list[float]], *, one_scale: bool) -> list[Curve]:
    """With `one_scale` their heights can be compared; without, each fills the square."""
    everything = [value for values in signal.values() for value in values]
    return [
        Curve(name, _points(values, everything if one_scale else values), min(values), max(values))
        for name, values in signal.items()
        if len(values) > 1
    ]


def _points(values: list[float], scale: list[float]) -> str:
    low, high = min(scale), max(scale)
    heights = [(value - low) / (high - low) if high > low else 0.5 for value in values]
    return " ".join(
        f"{SIDE * n / (len(values) - 1):.1f},{SIDE * (1 - height):.1f}"
        for n, height in enumerate(heights)
    )
