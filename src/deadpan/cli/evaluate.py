import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan.cli import options
from deadpan.cli.console import counted, describe, progress_bar, tell
from deadpan.cli.labelled import open_labelled, tell_skipped
from deadpan.cli.pages import check_page_target, write_page
from deadpan.detector import load
from deadpan.errors import DeadpanError
from deadpan.evaluation import score_labelled
from deadpan.stats.calibration import threshold_for_precision
from deadpan.stats.metrics import Evaluation
from deadpan.tables.table import ReadOptions

_FEW_ROWS = 30


@options.reads_labelled_table
def evaluate(
    data: Annotated[str, Argument(metavar="DATA", help="A file of labelled rows, or - for standard input.")],
    as_json: options.Json = False,
    min_precision: Annotated[
        float | None, Option("--min-precision", help="Find the threshold that reaches this precision, such as 0.8.")
    ] = None,
    page: Annotated[str | None, Option("--report", help="Also analyse the errors in this HTML page.")] = None,
    by: Annotated[list[str] | None, Option("--by", help="There, compare the groups in this column.")] = None,
    model: options.Model = "default",
    context_column: options.ContextColumn = None,
    label_column: options.LabelColumn = None,
    strip_quotes: options.StripQuotes = False,
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
    threads: options.Threads = None,
    *,
    reading: ReadOptions,
) -> None:
    """Measure a model on labelled rows."""
    if min_precision is not None and not 0 < min_precision <= 1:
        raise DeadpanError(f"--min-precision takes a share, such as 0.8 for 80%, not {min_precision:g}.")
    if page:
        check_page_target(page)
    elif by:
        raise DeadpanError("--by adds a section to the page. Name the page with --report.")
    detector = load(model, threshold, base_rate, threads=threads)
    file = open_labelled(data, reading, context_column, label_column, strip_quotes)
    groups = {name: file.column(name, "--by") for name in by or ()}
    with progress_bar() as show:
        show("Scoring", None)
        scored = score_labelled(detector, file.texts, file.labels, file.contexts)
    scores = scored.measured(detector.threshold)
    _warn(scores, detector.base_rate)
    if page:
        from deadpan.reports.errors import error_page

        write_page(page, error_page(Path(data).name, detector, scored, groups))
    point = threshold_for_precision(scored.probabilities, scored.labels, min_precision) if min_precision else None
    if point and point.flagged < _FEW_ROWS:
        tell(f"That threshold flags only {counted(point.flagged, 'row')}, so expect less precision on new ones.")
    if as_json:
        settings = {"model": detector.name, "threshold": detector.threshold, "base_rate": detector.base_rate}
        wanted = {"at_min_precision": point and point._asdict()} if min_precision else {}
        print(json.dumps(settings | asdict(scores) | wanted))
        return
    print(describe(detector), _as_text(scores), sep="\n")
    if point:
        print(
            f"\nFor a precision of {min_precision:g}, give --threshold {point.threshold:g}. "
            f"Here that has precision {point.precision:.3f} and recall {point.recall:.3f}."
        )
    elif min_precision:
        print(f"\nNo threshold reaches a precision of {min_precision:g} on these rows.")


def _warn(scores: Evaluation, base_rate: float) -> None:
    tell_skipped(scores.skipped_rows)
    if scores.tagged_rows:
        tell(f"A tag such as #sarcasm stands in {counted(scores.tagged_rows, 'text')}, which can flatter the scores.")
    share = scores.sarcastic_rows / scores.rows
    if min(scores.sarcastic_rows, scores.rows - scores.sarcastic_rows) < _FEW_ROWS:
        tell(f"Too few rows for firm figures: one class has under {_FEW_ROWS}.")
    elif not 0.5 < share / base_rate < 2:
        tell(f"{share:.0%} of these rows are sarcastic. For probabilities to match, give --base-rate {share:.2g}.")


def _as_text(scores: Evaluation) -> str:
    figures = {
        "Accuracy": scores.accuracy,
        "Precision": scores.precision,
        "Recall": scores.recall,
        "F1 (sarcastic)": scores.f1,
        "Macro F1": scores.macro_f1,
        "AUROC": scores.auroc,
        "Calibration error": scores.calibration_error,
    }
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
