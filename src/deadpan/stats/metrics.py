"""How good a set of probabilities and verdicts is."""

from dataclasses import dataclass

import numpy as np

from deadpan.stats.odds import Floats, Labels

_CALIBRATION_BINS = 10


@dataclass(frozen=True)
class ConfusionMatrix:
    true_negatives: int
    false_positives: int
    false_negatives: int
    true_positives: int


@dataclass(frozen=True)
class Evaluation:
    """Precision, recall and `f1` are of the sarcastic class, and 0 where they would divide by zero."""

    rows: int
    sarcastic_rows: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    macro_f1: float
    auroc: float
    calibration_error: float
    confusion_matrix: ConfusionMatrix
    skipped_rows: int = 0  # with no label, or with a text that can't be scored
    tagged_rows: int = 0  # whose text holds a label tag such as #sarcasm
    average_precision: float | None = None  # None in a model folder that was saved before this was measured


def auroc(labels: Labels, scores: Floats) -> float:
    plain, sarcastic = np.sort(scores[~labels]), scores[labels]
    wins_twice = np.searchsorted(plain, sarcastic, "left") + np.searchsorted(plain, sarcastic, "right")
    return float(wins_twice.sum() / (2 * len(plain) * len(sarcastic)))


def average_precision(labels: Labels, scores: Floats) -> float:
    """The mean, over the sarcastic rows, of the precision among all rows that score at least as high."""
    everything, sarcastic = np.sort(scores), np.sort(scores[labels])
    found = len(sarcastic) - np.searchsorted(sarcastic, sarcastic)
    flagged = len(everything) - np.searchsorted(everything, sarcastic)
    return float(np.mean(found / flagged))


def calibration_error(labels: Labels, probabilities: Floats) -> float:
    """The expected calibration error over ten bins of equal count. Equal probabilities share a bin."""
    ranks = np.searchsorted(np.sort(probabilities), probabilities)
    gaps = np.bincount(ranks * _CALIBRATION_BINS // len(labels), weights=probabilities - labels)
    return float(np.abs(gaps).sum() / len(labels))


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def measure(labels: Labels, probabilities: Floats, threshold: float) -> Evaluation:
    """Both classes must be present."""
    tn, fp, fn, tp = np.bincount(2 * labels + (probabilities >= threshold), minlength=4).tolist()
    f1 = _ratio(2 * tp, 2 * tp + fp + fn)
    return Evaluation(
        rows=len(labels),
        sarcastic_rows=tp + fn,
        accuracy=(tp + tn) / len(labels),
        precision=_ratio(tp, tp + fp),
        recall=_ratio(tp, tp + fn),
        f1=f1,
        macro_f1=(f1 + _ratio(2 * tn, 2 * tn + fp + fn)) / 2,
        auroc=auroc(labels, probabilities),
        calibration_error=calibration_error(labels, probabilities),
        confusion_matrix=ConfusionMatrix(tn, fp, fn, tp),
        average_precision=average_precision(labels, probabilities),
    )
