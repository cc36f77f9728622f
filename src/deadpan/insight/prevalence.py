"""The share of sarcasm among many texts, corrected for the detector's errors."""

from collections.abc import Sequence
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from deadpan.stats.odds import Floats, Labels, sigmoid

_Z = NormalDist().inv_cdf(0.975)
_LEAST_PER_CLASS = 8  # with fewer, how well the scores fit the labels is itself too uncertain to count on
_DRAWS = 20_000
_LEAST_DRAWS = 400
UNFAMILIAR_SPREAD = 0.3  # the standard deviation, in log-odds, by which error rates are let differ on new text


class Estimate(NamedTuple):
    """A share with its 95% interval."""

    share: float
    low: float
    high: float


class Rate(NamedTuple):
    flagged: int
    rows: int


class Errors(NamedTuple):
    """How a detector flagged one set of labelled rows."""

    sarcastic: Rate
    sincere: Rate


def wilson(share: float, rows: float) -> Estimate:
    centre = (share + _Z**2 / (2 * rows)) / (1 + _Z**2 / rows)
    margin = _Z * sqrt(share * (1 - share) / rows + (_Z / (2 * rows)) ** 2) / (1 + _Z**2 / rows)
    return Estimate(share, min(max(centre - margin, 0), share), max(min(centre + margin, 1), share))


def from_labels(labels: Labels, sampled: Floats, everything: Floats) -> Estimate:
    """Prediction-powered inference, given the probabilities of a random labelled sample and of all rows.

    The labels' mean is corrected by how far the sample's probabilities stray from the file's, with the least-squares
    weight (PPI++). The interval is Wilson's at the number of labels that this is worth, so it holds for small shares.
    """
    rows, share = len(labels), float(labels.mean())
    if min(labels.sum(), rows - labels.sum()) < _LEAST_PER_CLASS or np.ptp(sampled) == 0:
        return wilson(share, rows)
    weight = float(np.cov(labels, sampled)[0, 1] / sampled.var(ddof=1))
    corrected = min(max(share + weight * float(everything.mean() - sampled.mean()), 0.0), 1.0)
    # Fitting the weight costs a degree of freedom. The file's own mean is uncertain too.
    unexplained = float((labels - weight * sampled).var(ddof=2))
    variance = unexplained / rows + weight**2 * float(sampled.var(ddof=1)) / len(everything)
    return wilson(corrected, float(labels.var(ddof=1)) / variance)


class FlagCorrection:
    """Rogan and Gladen's correction of a share of flags, over error rates drawn from those that were measured.

    Only rates that could have given the file's own share of flags are kept.
    """

    def __init__(self, measured: Sequence[Errors], whole_file: Rate, spread: float) -> None:
        rng = np.random.default_rng(0)
        sets = rng.integers(len(measured), size=_DRAWS)
        # A set with no sarcasm borrows the recall of another.
        with_sarcasm = [index for index, errors in enumerate(measured) if errors.sarcastic.rows]
        recall_sets = np.where(np.isin(sets, with_sarcasm), sets, rng.choice(with_sarcasm, _DRAWS))
        counts = np.array(measured)  # (sets, class, flagged and rows)
        recall, false_alarms = (
            sigmoid(np.log(rng.gamma(flagged + 0.5) / rng.gamma(rows - flagged + 0.5)) + rng.normal(0, spread, _DRAWS))
            for flagged, rows in (counts[recall_sets, 0].T, counts[sets, 1].T)
        )
        flags = self._flag_shares(whole_file, _DRAWS)
        misfit = np.maximum(false_alarms - flags, flags - recall)
        kept = (misfit <= max(0, np.sort(misfit)[_LEAST_DRAWS])) & (recall > false_alarms)
        self._recall, self._false_alarms = recall[kept], false_alarms[kept]

    @staticmethod
    def _flag_shares(rate: Rate, draws: int) -> Floats:
        return np.random.default_rng(1).beta(rate.flagged + 0.5, rate.rows - rate.flagged + 0.5, draws)

    def estimate(self, rate: Rate) -> Estimate:
        """For the whole file or any part of it."""
        if not len(self._recall):  # flags that tell nothing leave every share possible
            return Estimate(rate.flagged / rate.rows, 0.0, 1.0)
        flags = self._flag_shares(rate, len(self._recall))
        shares = np.clip((flags - self._false_alarms) / (self._recall - self._false_alarms), 0, 1)
        middle, low, high = np.quantile(shares, [0.5, 0.025, 0.975]).tolist()
        # Clipping can squeeze an interval to a point, which no count of rows could justify.
        counting = wilson(middle, rate.rows)
        return Estimate(middle, min(low, counting.low), max(high, counting.high))
