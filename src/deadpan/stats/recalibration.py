"""Changing an inherited calibration and threshold, but only as far as a few labels give evidence for it."""

from typing import NamedTuple

import numpy as np

from deadpan.stats.calibration import CANDIDATE_THRESHOLDS, fit_calibration
from deadpan.stats.odds import Floats, Labels, clipped_logits, sigmoid

_CLEAR_LIKELIHOOD_RATIO = 5.99  # the 95th percentile of chi-squared, for a slope and an intercept
_WORTHWHILE_F1_GAIN = 0.02
_RESAMPLES = 200
_CLEAR_SHARE_OF_RESAMPLES = 0.9


class Recalibration(NamedTuple):
    """sigmoid(slope * log-odds + intercept) is the new probability."""

    slope: float
    intercept: float
    threshold: float
    base_rate: float


def recalibrate(
    log_odds: Floats, labels: Labels, weights: Floats, population_weights: Floats, threshold: float
) -> Recalibration:
    """Of held-out log-odds on the parent's scale, and the parent's threshold.

    Drawing rows by their scores doesn't change how likely each is to be sarcastic, so the calibration needs only
    `weights`. It does change F1 and the base rate, so those use `population_weights`, which undo the draw.
    """
    slope, intercept = fit_calibration(log_odds, labels, weights)
    gain = _deviance(log_odds, labels, weights) - _deviance(slope * log_odds + intercept, labels, weights)
    if gain > _CLEAR_LIKELIHOOD_RATIO:
        # The threshold moves with the probabilities, so that the same rows stay flagged.
        threshold = round(float(sigmoid(slope * clipped_logits(np.array(threshold)) + intercept)), 6)
    else:
        slope, intercept = 1.0, 0.0
    probabilities = sigmoid(slope * log_odds + intercept)
    threshold = _better_threshold(probabilities, labels, population_weights, threshold)
    base_rate = float(np.clip(np.average(probabilities, weights=population_weights), 1e-4, 1 - 1e-4))
    return Recalibration(slope, intercept, threshold, round(base_rate, 6))


def _deviance(log_odds: Floats, labels: Labels, weights: Floats) -> float:
    return float(2 * (weights / weights.mean()) @ (np.logaddexp(0, log_odds) - labels * log_odds))


def _better_threshold(probabilities: Floats, labels: Labels, weights: Floats, current: float) -> float:
    """The probabilities propose a threshold, and the labels must confirm it. Otherwise the current one stays.

    The F1 that the probabilities predict varies far less between samples than the F1 on the labels.
    """
    sarcasm = weights * probabilities

    def expected_f1(threshold: float) -> float:
        flags = probabilities >= threshold
        return float(2 * sarcasm[flags].sum() / (sarcasm.sum() + weights[flags].sum()))

    proposed = max(CANDIDATE_THRESHOLDS.tolist(), key=expected_f1)
    if expected_f1(proposed) < expected_f1(current) + _WORTHWHILE_F1_GAIN:
        return current
    is_confirmed = _is_clearly_better(probabilities >= proposed, probabilities >= current, labels, weights)
    return proposed if is_confirmed else current


def _is_clearly_better(flags: Labels, other_flags: Labels, labels: Labels, weights: Floats) -> bool:
    """Whether the first flags have the higher F1 in nine of ten bootstrap resamples."""
    rng = np.random.default_rng(0)

    def f1(own: Labels, resampled: Floats) -> float:
        total = resampled[own].sum() + resampled[labels].sum()
        return float(2 * resampled[own & labels].sum() / total) if total else 0.0

    resamples = (weights * rng.poisson(size=len(labels)) for _ in range(_RESAMPLES))
    wins = sum(f1(flags, resampled) > f1(other_flags, resampled) for resampled in resamples)
    return wins >= _CLEAR_SHARE_OF_RESAMPLES * _RESAMPLES
