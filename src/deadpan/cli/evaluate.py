import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan import sampling
from deadpan.cli import options
from deadpan.cli.console import describe, messages_told, progress_bar, tell
from deadpan.cli.evaluate_columns import evaluate_columns
from deadpan.cli.figures import operating_point_as_text, scores_as_text, warn_of_few_flags, warn_of_few_rows
from deadpan.cli.labelled import open_labelled, tell_skipped
from deadpan.cli.pages import check_page_target, write_page
from deadpan.corpora.files import LabelledFile
from deadpan.corpora.model_labels import optional_column
from deadpan.detector import load
from deadpan.errors import DeadpanError, counted
from deadpan.evaluation import score_labelled
from deadpan.scoring.columns import PROBABILITY
from deadpan.stats.calibration import threshold_for_precision
from deadpan.stats.metrics import Evaluation
from deadpan.tables.table import ReadOptions


@options.reads_labelled_table
def evaluate(
    data: Annotated[str, Argument(metavar="DATA", help="A file of labelled rows, or - for standard input.")],
    as_json: options.Json = False,
    min_precision: Annotated[
        float | None, Option("--min-precision", help="Find the threshold that reaches this precision, such as 0.8.")
    ] = None,
    page: Annotated[str | None, Option("--report", help="Also analyse the errors in this HTML page.")] = None,
    by: Annotated[list[str] | None, Option("--by", help="There, compare the groups in this column.")] = None,
    scores_columns: Annotated[
        list[str] | None,
        Option(
            "--scores-column",
            metavar="NAME[=THRESHOLD]",
            help="Judge this column's scores or verdicts, and run no model. Repeat it to compare several.",
        ),
    ] = None,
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
    if scores_columns:
        if model != "default" or base_rate is not None or page or by:
            raise DeadpanError("--scores-column runs no model, so it takes no --model, --base-rate, --report or --by.")
        evaluate_columns(data, reading, label_column, scores_columns, threshold, min_precision, as_json)
        return
    if page:
        check_page_target(page)
    elif by:
        raise DeadpanError("--by adds a section to the page. Name the page with --report.")
    detector = load(model, threshold, base_rate, threads=threads)
    file = open_labelled(data, reading, context_column, label_column, strip_quotes)
    _tell_of_columns(file)
    groups = {name: file.column(name, "--by") for name in by or ()}
    with progress_bar() as show:
        show("Scoring", None)
        scored = score_labelled(detector, file.texts, file.labels, file.contexts)
    scores = scored.measured(detector.threshold)
    _warn(scores, detector.base_rate)
    point = threshold_for_precision(scored.probabilities, scored.labels, min_precision) if min_precision else None
    warn_of_few_flags(point)
    if page:
        from deadpan.reports.errors import error_page

        asked = {f"precision {min_precision:g}": point.threshold} if point else {}
        html = error_page(Path(data).name, detector, scored, groups, file.table.row_number, list(messages_told), asked)
        write_page(page, html)
    if as_json:
        settings = {"model": detector.name, "threshold": detector.threshold, "base_rate": detector.base_rate}
        wanted = {"at_min_precision": point and point._asdict()} if min_precision else {}
        print(json.dumps(settings | asdict(scores) | wanted))
        return
    print(describe(detector), scores_as_text(scores), sep="\n")
    if min_precision:
        print(f"\n{operating_point_as_text(point, min_precision)}")


def _tell_of_columns(file: LabelledFile) -> None:
    for name in file.table.columns:
        if name.lower().endswith(PROBABILITY):
            tell(f"The texts are scored afresh. To judge the column {name!r} as it is, give it as --scores-column.")
    if sampling.FOR_TRAINING in optional_column(file, sampling.DRAWN):
        tell("These rows were drawn for training, not at random, so the figures don't describe the whole file.")


def _warn(scores: Evaluation, base_rate: float) -> None:
    tell_skipped(scores.skipped_rows)
    if scores.tagged_rows:
        tell(f"A tag such as #sarcasm stands in {counted(scores.tagged_rows, 'text')}, which can flatter the scores.")
    share = scores.sarcastic_rows / scores.rows
    if not warn_of_few_rows(scores) and not 0.5 < share / base_rate < 2:
        tell(f"{share:.0%} of these rows are sarcastic. For probabilities to match, give --base-rate {share:.2g}.")
