"""Whether the share of sarcasm rises or falls over time."""

from typing import NamedTuple

import numpy as np

from deadpan.insight.pooling import DRAWS, FlagScale
from deadpan.stats.logistic import fit_logistic
from deadpan.stats.odds import Floats, Labels, sigmoid

LEAST_HITS = 10

_SLICES = 24
_PENALTY = 0.1  # keeps the slope finite when every hit lies at one end
_PRIOR_SLICES = 4  # few slices can't show their own scatter, so it is pulled towards that of chance


class Trend(NamedTuple):
    """The fitted share at the first and the last date, and the change between them with its 95% interval."""

    start: float
    end: float
    change: float
    low: float
    high: float
    direction: int  # 1 for a rise and -1 for a fall, or 0 if chance could explain it


def fit_trend(times: Floats, hits: Labels, scale: FlagScale | None, whole: float) -> Trend | None:
    """Logistic regression of `hits` on time. None if there are too few hits, or only one time.

    `scale` turns shares of flags into shares of sarcasm, and is None if the hits are labels. `whole` is the file's
    estimated share, to which the fitted line averages.
    """
    if min(hits.sum(), (~hits).sum()) < LEAST_HITS or np.ptp(times) == 0 or whole == 0:
        return None
    positions = (times - times.min()) / np.ptp(times) - 0.5
    slices = np.minimum((positions + 0.5) * _SLICES, _SLICES - 1).astype(np.intp)
    rows = np.bincount(slices).astype(np.float64)
    middles, shares = (np.bincount(slices, values)[rows > 0] / rows[rows > 0] for values in (positions, hits))
    slopes, intercepts = _draw_lines(middles, shares, rows[rows > 0])

    starts, ends = sigmoid(intercepts - slopes / 2), sigmoid(intercepts + slopes / 2)
    level = 1.0
    if scale:
        starts, ends = scale.to_shares(starts), scale.to_shares(ends)
        typical = float(np.median(scale.to_shares(np.full(DRAWS, hits.mean()))))
        level = whole / typical if typical else 1.0
    start, end = (min(level * float(np.median(draws)), 1.0) for draws in (starts, ends))
    low, high = np.quantile(ends - starts, [0.025, 0.975]).tolist()
    least_slope, most_slope = np.quantile(slopes, [0.025, 0.975]).tolist()
    direction = int(np.sign(end - start)) if least_slope > 0 or most_slope < 0 else 0
    return Trend(start, end, end - start, min(low, end - start), max(high, end - start), direction)


def _draw_lines(positions: Floats, shares: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """Slopes and intercepts that fit, from a quasi-binomial model.

    Sarcasm comes in bursts, as after an outage. Slices that scatter more than chance would have them widen the draws.
    """
    (slope,), intercept = fit_logistic(positions[:, None], shares, rows, _PENALTY)
    fitted = np.clip(sigmoid(intercept + slope * positions), 1e-9, 1 - 1e-9)
    variances = fitted * (1 - fitted)
    scatter = float(rows @ ((shares - fitted) ** 2 / variances))
    freedom = len(rows) - 2 + _PRIOR_SLICES
    dispersion = max((scatter + _PRIOR_SLICES) / freedom, 1.0)

    design = np.column_stack([positions, np.ones(len(rows))])
    covariance = np.linalg.inv(design.T @ (design * (rows * variances)[:, None]) + np.diag([_PENALTY, 0]))
    rng = np.random.default_rng(0)
    errors = rng.multivariate_normal([0, 0], dispersion * covariance, DRAWS // 2)
    errors /= np.sqrt(rng.chisquare(freedom, (DRAWS // 2, 1)) / freedom)  # Student's t, as the scatter is estimated
    errors = np.vstack([errors, -errors])  # mirrored, so that no direction is favoured
    return slope + errors[:, 0], intercept + errors[:, 1]
