"""A recording's curves as points for SVG."""

from typing import NamedTuple

SIDE = 100  # of the square that the points fill; the page stretches it


class Curve(NamedTuple):
    name: str
    points: str
    low: float
    high: float


def chart(signal: dict[str, list[float]], *, one_scale: bool) -> list[Curve]:
    """With `one_scale` their heights can be compared; without, each fills the square."""
    drawn = {name: values for name, values in signal.items() if len(values) > 1}
    ranges = {name: (min(values), max(values)) for name, values in drawn.items()}
    ends = [end for both in ranges.values() for end in both]
    return [
        Curve(name, _points(values, ends if one_scale else [*ranges[name]]), *ranges[name])
        for name, values in drawn.items()
    ]


def _points(values: list[float], scale: list[float]) -> str:
    low, high, step = min(scale), max(scale), SIDE / (len(values) - 1)
    depths = [(high - value) / (high - low) if high > low else 0.5 for value in values]
    return " ".join([f"{step * n:.1f},{SIDE * depth:.1f}" for n, depth in enumerate(depths)])
