"""A detector's figures on rows that don't all count alike."""

import numpy as np

from deadpan.stats.metrics import ConfusionMatrix, Evaluation, measure
from deadpan.stats.odds import Floats, Labels

_CALIBRATION_BINS = 10


def measure_weighted(labels: Labels, probabilities: Floats, threshold: float, weights: Floats) -> Evaluation:
    """As `measure`. Weights must be positive.

    The confusion matrix has each class's weighted rates at its effective number of rows (Kish's), which is fewer than
    it has. Intervals that are computed from the matrix are then as wide as they should be.
    """
    if np.ptp(weights) == 0:
        return measure(labels, probabilities, threshold)
    weights = weights / weights.sum()
    tn, fp, fn, tp = np.bincount(2 * labels + (probabilities >= threshold), weights, minlength=4).tolist()
    f1 = 2 * tp / (2 * tp + fp + fn)
    found, missed = _effective_counts(tp / (tp + fn), weights[labels])
    false_alarms, passed = _effective_counts(fp / (fp + tn), weights[~labels])

    # The weight of each class at each distinct score, from the lowest up.
    levels = np.unique(probabilities, return_inverse=True)[1]
    sarcastic, sincere = np.bincount(levels, weights * labels), np.bincount(levels, weights * ~labels)
    sincere_below = np.cumsum(sincere) - sincere / 2  # a tie counts as half
    precisions = np.cumsum(sarcastic[::-1]) / np.cumsum((sarcastic + sincere)[::-1])
    weight_below = np.cumsum(sarcastic + sincere) - (sarcastic + sincere)
    bins = (weight_below * _CALIBRATION_BINS).astype(np.intp)[levels]
    return Evaluation(
        rows=len(labels),
        sarcastic_rows=int(labels.sum()),
        accuracy=tp + tn,
        precision=tp / (tp + fp) if tp else 0.0,
        recall=tp / (tp + fn),
        f1=f1,
        macro_f1=(f1 + 2 * tn / (2 * tn + fp + fn)) / 2,
        auroc=min(float(sarcastic @ sincere_below / (sarcastic.sum() * sincere.sum())), 1.0),
        calibration_error=float(np.abs(np.bincount(bins, weights * (probabilities - labels))).sum()),
        confusion_matrix=ConfusionMatrix(passed, false_alarms, missed, found),
        average_precision=float(sarcastic[::-1] @ precisions / sarcastic.sum()),
    )


def _effective_counts(flagged_share: float, weights: Floats) -> tuple[int, int]:
    """The flagged and the other rows of one class."""
    rows = round(float(weights.sum() ** 2 / (weights**2).sum()))
    flagged = round(flagged_share * rows)
    return flagged, rows - flagged
