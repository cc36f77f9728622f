"""Scales and ticks for the charts."""

import math
from collections.abc import Sequence
from statistics import median

from deadpan.insight.prevalence import Estimate

_MOST_STEPS = 5
_MOST_HEADROOM = 2.2  # times the highest estimate
_LOWEST_TOP = 0.002
_MOST_DATE_TICKS = 7


def share_ticks(estimates: Sequence[Estimate]) -> list[float]:
    """Round shares from 0 up. They hold every estimate. An interval that would dwarf the estimates is cut off."""
    highest = max(estimate.share for estimate in estimates)
    highs = [estimate.high for estimate in estimates]
    intervals_top = min(max(highs), _MOST_HEADROOM * highest) if highest else median(highs)
    needed = min(max(1.1 * highest, intervals_top, _LOWEST_TOP), 1.0)
    steps = (size / 10**power for power in (3, 2, 1) for size in (1, 2, 5))
    step = next(step for step in steps if step * _MOST_STEPS >= needed)
    return [round(step * index, 6) for index in range(math.ceil(round(needed / step, 6)) + 1)]


def date_ticks(periods: int) -> range:
    """The indices of the periods that get a label."""
    return range(0, periods, math.ceil(periods / _MOST_DATE_TICKS))
