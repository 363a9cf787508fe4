"""A smell's share of the works of each period, as bars."""

from collections.abc import Sequence
from typing import NamedTuple

from smellkg.search.portraits import Period, Portrait

FEW_WORKS = 10  # in a period; a share of fewer says little


class Bar(NamedTuple):
    period: Period
    height: float  # in per cent
    is_thin: bool
    after_gap: bool


def bars(portrait: Portrait, beside: Sequence[Portrait] = ()) -> list[Bar]:
    """On one scale with those `beside` it, which a period of two works does not get to set."""
    periods = [period for each in (portrait, *beside) for period in each.timeline]
    solid = [period.share for period in periods if period.held >= FEW_WORKS]
    top = max(solid, default=0) or max((period.share for period in periods), default=0) or 1
    return [
        Bar(
            period,
            round(100 * min(period.share / top, 1), 1),
            is_thin=period.held < FEW_WORKS,
            after_gap=n > 0 and portrait.timeline[n - 1].end + 1 < period.start,
        )
        for n, period in enumerate(portrait.timeline)
    ]
