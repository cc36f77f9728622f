"""95% intervals that need only counts."""

from math import sqrt
from statistics import NormalDist

from deadpan.stats.metrics import ConfusionMatrix, Evaluation

Z_95 = NormalDist().inv_cdf(0.975)

Interval = tuple[float, float]


def wilson_interval(share: float, rows: float) -> Interval:
    """For a share that was counted among `rows`."""
    centre = (share + Z_95**2 / (2 * rows)) / (1 + Z_95**2 / rows)
    margin = Z_95 * sqrt(share * (1 - share) / rows + (Z_95 / (2 * rows)) ** 2) / (1 + Z_95**2 / rows)
    return min(max(centre - margin, 0), share), max(min(centre + margin, 1), share)


def _class_sizes(matrix: ConfusionMatrix) -> tuple[int, int]:
    return matrix.true_positives + matrix.false_negatives, matrix.false_positives + matrix.true_negatives


def false_alarm_rate(scores: Evaluation) -> float:
    """The share of sincere rows that are flagged."""
    return scores.confusion_matrix.false_positives / _class_sizes(scores.confusion_matrix)[1]


def precision_interval(scores: Evaluation) -> Interval:
    flagged = scores.confusion_matrix.true_positives + scores.confusion_matrix.false_positives
    return wilson_interval(scores.precision, flagged) if flagged else (0.0, 1.0)


def average_precision_interval(scores: Evaluation) -> Interval:
    """It is a mean of shares over the sarcastic rows, so it is treated as a share counted among them."""
    return wilson_interval(scores.average_precision or 0.0, _class_sizes(scores.confusion_matrix)[0])


def recall_interval(scores: Evaluation) -> Interval:
    return wilson_interval(scores.recall, _class_sizes(scores.confusion_matrix)[0])


def false_alarm_interval(scores: Evaluation) -> Interval:
    return wilson_interval(false_alarm_rate(scores), _class_sizes(scores.confusion_matrix)[1])


def auroc_interval(scores: Evaluation) -> Interval:
    """Wilson's, at the number of rows that gives Hanley and McNeil's variance. Unlike theirs, it has width at 1."""
    sarcastic, sincere = _class_sizes(scores.confusion_matrix)
    area, pairs = scores.auroc, sarcastic * sincere
    # Their variance, divided by area * (1 - area).
    relative_variance = (1 + (sarcastic - 1) * (1 - area) / (2 - area) + (sincere - 1) * area / (1 + area)) / pairs
    return wilson_interval(area, 1 / relative_variance)
