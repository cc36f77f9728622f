"""A system's figures, as the terminal shows them."""

from collections.abc import Sequence

from deadpan.cli.console import tell
from deadpan.errors import counted
from deadpan.stats.calibration import OperatingPoint
from deadpan.stats.metrics import Evaluation

MEASURE_TITLES = {"accuracy": "Accuracy", "f1": "F1", "auroc": "AUROC", "average_precision": "Average precision"}

_FEW_ROWS = 30


def with_interval(values: Sequence[float]) -> str:
    """Of a figure and the two ends of its interval."""
    return "{:.3f} ({:.3f}-{:.3f})".format(*values)


def scores_as_text(scores: Evaluation, are_probabilities: bool = True) -> str:
    figures = {
        "Accuracy": scores.accuracy,
        "Precision": scores.precision,
        "Recall": scores.recall,
        "F1 (sarcastic)": scores.f1,
        "Macro F1": scores.macro_f1,
        "AUROC": scores.auroc,
        "Average precision": scores.average_precision,
    }
    if are_probabilities:
        figures["Calibration error"] = scores.calibration_error
    matrix = scores.confusion_matrix
    return "\n".join(
        [
            f"{scores.rows:,} rows, {scores.sarcastic_rows:,} of them sarcastic.\n",
            *(f"{name:<18}{value:>8.3f}" for name, value in figures.items()),
            f"\n{'Confusion matrix':<18}{'Flagged':>8}{'Not flagged':>14}",
            f"{'Sarcastic':<18}{matrix.true_positives:>8,}{matrix.false_negatives:>14,}",
            f"{'Not sarcastic':<18}{matrix.false_positives:>8,}{matrix.true_negatives:>14,}",
        ]
    )


def operating_point_as_text(point: OperatingPoint | None, min_precision: float) -> str:
    if point is None:
        return f"No threshold reaches a precision of {min_precision:g} on these rows."
    return (
        f"For a precision of {min_precision:g}, give --threshold {point.threshold:g}. "
        f"Here that has precision {point.precision:.3f} and recall {point.recall:.3f}."
    )


def warn_of_few_flags(point: OperatingPoint | None) -> None:
    if point and point.flagged < _FEW_ROWS:
        tell(f"That threshold flags only {counted(point.flagged, 'row')}, so expect less precision on new ones.")


def warn_of_few_rows(scores: Evaluation) -> bool:
    """Returns whether there was cause to."""
    too_few = min(scores.sarcastic_rows, scores.rows - scores.sarcastic_rows) < _FEW_ROWS
    if too_few:
        tell(f"Too few rows for firm figures: one class has under {_FEW_ROWS}.")
    return too_few
