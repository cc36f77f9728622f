"""Which of a column's ratings are low, which are high, and which are slips."""

from typing import NamedTuple

import numpy as np

from deadpan.errors import DeadpanError, counted
from deadpan.stats.odds import Floats

# For the top of each usual scale: the highest rating that is low, and the lowest that is high.
SCALES = {5.0: (2.0, 4.0), 10.0: (4.0, 7.0), 100.0: (40.0, 70.0)}

_STRAY_SHARE = 0.02


class Ratings(NamedTuple):
    values: Floats  # for each row. NaN where there is none, or it was set aside.
    low: float
    high: float
    notes: list[str]


def read_scale(values: Floats, column: str, low: float | None) -> Ratings:
    """The scale is the smallest usual one that holds nearly all ratings. With `low` given, it may be any other."""
    given = values[~np.isnan(values)]
    for top, (usual_low, high) in SCALES.items():
        stray = (values < 0) | (values > top)
        on_scale = given[(given >= 0) & (given <= top)]
        if stray.sum() > max(1, _STRAY_SHARE * len(given)) or len(on_scale) <= stray.sum():
            continue
        if on_scale.max() <= 1 or (low is not None and low >= high):
            break
        notes = []
        if stray.any():
            shown = ", ".join(f"{value:g}" for value in np.unique(values[stray])[:3])
            notes.append(f"Set aside {counted(int(stray.sum()), 'rating')} outside the scale of 0 to {top:g}: {shown}.")
        return Ratings(np.where(stray, np.nan, values), usual_low if low is None else low, high, notes)
    if low is None or not len(given):
        raise DeadpanError(
            f"Column {column!r} doesn't look like ratings out of 5, 10 or 100. "
            "Say what counts as low with --low-rating.",
            option="low_rating",
        )
    worst, best = np.quantile(given, [_STRAY_SHARE, 1 - _STRAY_SHARE], method="nearest").tolist()
    # High ratings reach as far down from the best as low ones reach up from the worst.
    return Ratings(values, low, max(best - (low - worst), float(np.nextafter(low, np.inf))), [])
