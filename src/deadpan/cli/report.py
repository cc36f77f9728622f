from typing import Annotated

from msgspec.structs import replace
from typer import Argument, Option

from deadpan.cli import options
from deadpan.cli.console import counted, progress_bar, tell
from deadpan.cli.pages import check_page_target, write_page
from deadpan.detector import Detector, load
from deadpan.errors import DeadpanError
from deadpan.scoring.record import RECORD_SUFFIX, Record, read_record, record_of
from deadpan.tables.table import ReadOptions


@options.reads_labelled_table
def report(
    source: Annotated[str, Argument(metavar="SCORED", help="A file that deadpan predict wrote.")],
    target: Annotated[str, Option("-o", "--output", help="The HTML page to write.")],
    by: Annotated[list[str] | None, Option("--by", help="Compare the groups in this column. Repeatable.")] = None,
    time_column: Annotated[str | None, Option("--time-column", help="Chart sarcasm over this column's dates.")] = None,
    time_format: Annotated[str | None, Option("--time-format", help="Their form, such as %d/%m/%Y.")] = None,
    rating_column: Annotated[str | None, Option("--rating-column", help="Find praise with a low rating here.")] = None,
    low_rating: Annotated[float | None, Option("--low-rating", help="The highest rating that is low.")] = None,
    labels: Annotated[str | None, Option("--labels", help="A random sample of the rows, labelled.")] = None,
    label_column: Annotated[
        str | None, Option("--label-column", help="The labels' column, in --labels or else in SCORED.")
    ] = None,
    model: Annotated[str | None, Option("--model", help="The model that scored the file, if it has moved.")] = None,
    context_column: options.ContextColumn = None,
    strip_quotes: options.StripQuotes = False,
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
    prefix: options.Prefix = "",
    threads: options.Threads = None,
    *,
    reading: ReadOptions,
) -> None:
    """Say how much sarcasm a scored file holds, and where, in one HTML page."""
    from deadpan.reports.build import build_report
    from deadpan.reports.rendering import percent
    from deadpan.reports.request import ReportRequest

    check_page_target(target)
    saved = read_record(source)
    if saved and (not prefix or prefix == saved.prefix):
        if threshold not in (None, saved.threshold) or base_rate not in (None, saved.base_rate):
            raise DeadpanError(
                f"{source} was scored at threshold {saved.threshold:g} and base rate {saved.base_rate:g}. "
                "For others, score it again."
            )
        record = replace(
            saved,
            text_columns=list(reading.text_columns) or saved.text_columns,
            context_column=context_column or saved.context_column,
        )
        detector = _scorer_of(record, model, threads)
    else:
        saved = None
        detector = load(model or "default", threshold, base_rate, threads=threads)
        record = record_of(detector, list(reading.text_columns), context_column, prefix, strip_quotes)
    request = ReportRequest(
        reading, by or (), time_column, time_format, rating_column, low_rating, labels, label_column
    )
    with progress_bar() as show:
        html, findings, reproduced = build_report(
            source, record, request, detector, lambda rows, share: show(f"{rows:,} rows", share)
        )
    if not reproduced and not saved:
        raise DeadpanError(
            f"{source} has no {RECORD_SUFFIX} beside it, and the model {record.model!r} gives other probabilities. "
            "Repeat the --model, --base-rate, --text-column, --context-column and --strip-quotes that scored it."
        )
    if detector and not reproduced:
        tell("Warning: some quoted rows now score differently, so the file or the model has changed since.")

    share, (estimate, low, high) = findings.share, map(percent, findings.share.estimate)
    tell(f"Counted {share.rows:,} of {counted(findings.rows, 'row')}, of which {share.flagged:,} are flagged.")
    if findings.foreign:
        tell(f"Left out as not English: {counted(findings.foreign, 'row')}.")
    if findings.labels_unused:
        tell(f"Left out of the sample, with no label or no matching text: {counted(findings.labels_unused, 'row')}.")
    basis = f"from {share.labels:,} labels" if share.labels else "which on unfamiliar text needs --labels to be trusted"
    tell(f"Estimated share of sarcasm: {estimate} (95% interval {low} to {high}), {basis}.")
    write_page(target, html)


def _scorer_of(record: Record, model: str | None, threads: int | None) -> Detector | None:
    try:
        return load(model or record.model, record.threshold, record.base_rate, threads=threads)
    except DeadpanError:
        if model:
            raise
        tell(f"The model {record.model!r} can't be opened, so rows have no highlights. Give its folder with --model.")
        return None
