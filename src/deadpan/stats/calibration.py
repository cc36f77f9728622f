"""Fitting the map from a model's logits to probabilities, and choosing a threshold."""

from typing import NamedTuple

import numpy as np

from deadpan.stats.logistic import fit_logistic
from deadpan.stats.odds import Floats, Labels

_LEAST_SLOPE = 0.05
CANDIDATE_THRESHOLDS = np.arange(1, 100) / 100


def weights_at(base_rate: float, labels: Labels, own_weights: Floats | None = None) -> Floats:
    """Row weights that sum to one and give the sarcastic rows the share `base_rate`."""
    weights = np.ones(len(labels)) if own_weights is None else own_weights
    return weights * np.where(labels, base_rate / weights[labels].sum(), (1 - base_rate) / weights[~labels].sum())


def fit_calibration(logits: Floats, labels: Labels, weights: Floats) -> tuple[float, float]:
    """Platt's slope and intercept. The slope is drawn towards one, which matters only for a few dozen rows."""
    weights = weights / weights.mean()
    [change], _ = fit_logistic(logits[:, None], labels, weights, penalty=2.0, offsets=logits)
    # A model that ranks no better than chance gets flat probabilities, never reversed ones.
    slope = max(1 + float(change), _LEAST_SLOPE)
    _, intercept = fit_logistic(np.empty((len(logits), 0)), labels, weights, penalty=0.0, offsets=slope * logits)
    return slope, intercept


def choose_threshold(probabilities: Floats, labels: Labels, weights: Floats) -> float:
    """The threshold with the best F1; of several, the middle one."""
    flagged = (probabilities >= threshold for threshold in CANDIDATE_THRESHOLDS)
    f1 = np.array(
        [2 * weights[flags & labels].sum() / (weights[flags].sum() + weights[labels].sum()) for flags in flagged]
    )
    best = CANDIDATE_THRESHOLDS[f1 >= f1.max() - 1e-12]
    return float(best[len(best) // 2])


def least_threshold(ordinary_probabilities: Floats, false_alarm_rate: float) -> float:
    """The lowest threshold that flags at most that share of ordinary text."""
    allowed = (t for t in CANDIDATE_THRESHOLDS if np.mean(ordinary_probabilities >= t) <= false_alarm_rate)
    return float(next(allowed, CANDIDATE_THRESHOLDS[-1]))


class OperatingPoint(NamedTuple):
    threshold: float
    precision: float
    recall: float
    flagged: int


def threshold_for_precision(probabilities: Floats, labels: Labels, precision: float) -> OperatingPoint | None:
    """Of the thresholds that reach that precision, the highest that gives the most recall."""
    order = np.argsort(-probabilities, kind="stable")
    ranked, found = probabilities[order], np.cumsum(labels[order])
    flagged = np.arange(1, len(ranked) + 1)
    ends_a_tie = np.append(ranked[1:] < ranked[:-1], True)
    if not len(reaching := np.flatnonzero(ends_a_tie & (found > 0) & (found / flagged >= precision))):
        return None
    best = reaching[found[reaching].argmax()]
    shares = float(found[best] / flagged[best]), float(found[best] / found[-1])
    return OperatingPoint(float(ranked[best]), *shares, int(flagged[best]))
