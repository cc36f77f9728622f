"""Intervals and paired tests, by resampling the test rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deadpan.stats.metrics import auroc, average_precision
from deadpan.stats.odds import Floats, Labels

RESAMPLES = 1000
MEASURES = ("accuracy", "f1", "macro_f1", "weighted_f1", "auroc", "average_precision")
_COMPARED = ("accuracy", "f1", "auroc", "average_precision")

Figures = dict[str, Floats]  # the measured value, then its value in each resample


def _measures(labels: Labels, probabilities: Floats, threshold: float) -> list[float]:
    tn, fp, fn, tp = np.bincount(2 * labels + (probabilities >= threshold), minlength=4).tolist()
    f1, other = 2 * tp / (2 * tp + fp + fn), 2 * tn / (2 * tn + fp + fn)
    weighted = (f1 * (tp + fn) + other * (tn + fp)) / len(labels)
    ranking = auroc(labels, probabilities), average_precision(labels, probabilities)
    return [(tp + tn) / len(labels), f1, (f1 + other) / 2, weighted, *ranking]


def _resamples(labels: Labels) -> Iterator[NDArray[np.intp]]:
    """The same for every system, which pairs them. One that lacks a class is drawn again."""
    rng = np.random.default_rng(0)
    yield np.arange(len(labels))
    for _ in range(RESAMPLES):
        while np.ptp(labels[rows := rng.integers(len(labels), size=len(labels))].view(np.uint8)) == 0:
            pass
        yield rows


def resampled(labels: Labels, probabilities: Floats, threshold: float) -> Figures:
    values = [_measures(labels[rows], probabilities[rows], threshold) for rows in _resamples(labels)]
    return dict(zip(MEASURES, np.array(values).T, strict=True))


def interval(values: Floats) -> tuple[float, float, float]:
    """The measured value and its 95% percentile interval."""
    low, high = np.quantile(values[1:], [0.025, 0.975]).tolist()
    return float(values[0]), low, high


def p_value(differences: Floats) -> float:
    """Two-sided, for no difference between two systems."""
    smaller_side = min(int((differences[1:] <= 0).sum()), int((differences[1:] >= 0).sum()))
    return min(2 * (smaller_side + 1) / (RESAMPLES + 1), 1.0)


def paired_test(first: Figures, second: Figures) -> dict[str, dict[str, Any]]:
    """For each measure, the first system less the second with its interval, and the p-value. Their rows must match."""
    differences = {name: first[name] - second[name] for name in _COMPARED}
    return {name: {"difference": interval(own), "p": p_value(own)} for name, own in differences.items()}
