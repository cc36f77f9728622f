"""What each of several thresholds would give on labelled rows, so that a reader can pick one."""

from collections import defaultdict
from collections.abc import Sequence
from math import dist, floor
from typing import NamedTuple

import numpy as np

from deadpan.stats.odds import Floats, Labels

Point = tuple[float, float]

_ROUND_THRESHOLDS = (0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
_CURVE_POINTS = 100
_RELIABILITY_EDGES = (0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85)
_LEAST_IN_BIN = 5
_LEAST_MARK_DISTANCE = 0.1  # on a chart of side 1. Nearer labels would overlap.


class ThresholdChoice(NamedTuple):
    threshold: float
    flagged: int
    precision: float
    recall: float
    f1: float
    false_alarms: float  # the share of sincere rows that are flagged
    remarks: Sequence[str] = ()


def _outcomes(labels: Labels, probabilities: Floats, thresholds: Floats) -> list[ThresholdChoice]:
    sarcastic, sincere = np.sort(probabilities[labels]), np.sort(probabilities[~labels])
    right, wrong = (len(own) - np.searchsorted(own, thresholds) for own in (sarcastic, sincere))
    flagged = right + wrong
    precision, recall = right / np.maximum(flagged, 1), right / len(sarcastic)
    columns = thresholds, flagged, precision, recall, 2 * right / (flagged + len(sarcastic)), wrong / len(sincere)
    return [ThresholdChoice(*values) for values in zip(*(column.tolist() for column in columns), strict=True)]


def _best_threshold(labels: Labels, probabilities: Floats) -> float:
    """The threshold of highest F1, with as few decimals as give the same flags."""
    best = max(_outcomes(labels, probabilities, np.unique(probabilities[labels])), key=lambda choice: choice.f1)
    next_lower = probabilities[probabilities < best.threshold].max(initial=-1)
    rounded_down = (floor(best.threshold * 10**decimals) / 10**decimals for decimals in range(2, 6))
    return next((shorter for shorter in rounded_down if next_lower < shorter <= best.threshold), best.threshold)


def threshold_choices(labels: Labels, probabilities: Floats, named: dict[str, float]) -> list[ThresholdChoice]:
    """Round thresholds that flag something, the one of best F1, and the `named` ones, in rising order."""
    remarks = defaultdict(list)
    for remark, threshold in (named | {"best F1": _best_threshold(labels, probabilities)}).items():
        remarks[threshold].append(remark)
    choices = _outcomes(labels, probabilities, np.unique([*_ROUND_THRESHOLDS, *remarks]))
    return [
        choice._replace(remarks=remarks.get(choice.threshold, ()))
        for choice in choices
        if choice.flagged or choice.threshold in remarks
    ]


def _points(choice: ThresholdChoice) -> dict[str, Point]:
    return {"precision": (choice.recall, choice.precision), "roc": (choice.false_alarms, choice.recall)}


def curves(labels: Labels, probabilities: Floats, choices: Sequence[ThresholdChoice]) -> dict[str, list[Point]]:
    """The points of the precision, ROC and reliability curves. The first two pass through the `choices`."""
    # Where sarcasm is rare, quantiles of all rows alone would leave the curves' useful part with few points.
    steps = np.linspace(0, 1, _CURVE_POINTS)
    cuts = [np.quantile(own, steps, method="nearest") for own in (probabilities, probabilities[labels])]
    thresholds = np.unique(np.concatenate([*cuts, [choice.threshold for choice in choices]]))[::-1]
    points = [_points(choice) for choice in _outcomes(labels, probabilities, thresholds) if choice.flagged]
    bins = np.digitize(probabilities, _RELIABILITY_EDGES)
    filled = [bins == number for number in np.flatnonzero(np.bincount(bins) >= _LEAST_IN_BIN)]
    return {
        "precision": [point["precision"] for point in points],
        "roc": [(0, 0), *(point["roc"] for point in points)],
        "reliability": [(float(probabilities[rows].mean()), float(labels[rows].mean())) for rows in filled],
    }


def curve_marks(choices: Sequence[ThresholdChoice], in_use: float) -> dict[str, list[tuple[float, float, str, bool]]]:
    """For each curve, the thresholds that there is room to mark: x, y, the label, and whether it is the one in use."""
    marks: dict[str, list[tuple[float, float, str, bool]]] = {"precision": [], "roc": []}
    for choice in sorted(choices, key=lambda choice: (choice.threshold != in_use, not choice.remarks)):
        for curve, point in _points(choice).items():
            if choice.flagged and all(dist(point, mark[:2]) >= _LEAST_MARK_DISTANCE for mark in marks[curve]):
                marks[curve].append((*point, f"{choice.threshold:g}", choice.threshold == in_use))
    return marks
