from pathlib import Path
from typing import Annotated

from msgspec.structs import replace
from typer import Argument, Option

from deadpan.atomic import check_writable
from deadpan.cli import options
from deadpan.cli.console import progress_bar, tell
from deadpan.cli.pages import check_page_target, write_page
from deadpan.detector import Detector, load
from deadpan.errors import DeadpanError, counted
from deadpan.scoring.record import RECORD_SUFFIX, Record, read_record, record_of
from deadpan.tables.formats import STANDARD_STREAM, format_of
from deadpan.tables.table import ReadOptions


@options.reads_labelled_table
def report(
    source: Annotated[str, Argument(metavar="SCORED", help="A file that deadpan predict wrote.")],
    target: Annotated[str, Option("-o", "--output", help="The HTML page to write.")],
    by: Annotated[list[str] | None, Option("--by", help="Compare the groups in this column. Repeatable.")] = None,
    time_column: Annotated[str | None, Option("--time-column", help="Chart sarcasm over this column's dates.")] = None,
    time_format: Annotated[str | None, Option("--time-format", help="Their form, such as %d/%m/%Y.")] = None,
    period: Annotated[
        str | None, Option("--period", help="Chart by hour, day, week, month, quarter or year, not the best fit.")
    ] = None,
    rating_column: Annotated[str | None, Option("--rating-column", help="The column of stars or scores.")] = None,
    low_rating: Annotated[float | None, Option("--low-rating", help="The highest rating that is low.")] = None,
    labels: Annotated[str | None, Option("--labels", help="A random sample of the rows, labelled.")] = None,
    label_column: Annotated[
        str | None, Option("--label-column", help="The labels' column, in --labels or else in SCORED.")
    ] = None,
    sentiment_column: Annotated[
        str | None, Option("--sentiment-column", help="Your own tool's sentiment: words such as positive, or numbers.")
    ] = None,
    sentiment_range: Annotated[
        tuple[float, float] | None, Option("--sentiment-range", metavar="WORST BEST", help="The ends of those numbers.")
    ] = None,
    follow_up: Annotated[
        str | None, Option("--follow-up", metavar="FILE", help="Write the complaints that read as praise or neutral.")
    ] = None,
    json_path: Annotated[str | None, Option("--json", metavar="FILE", help="Write the page's figures as JSON.")] = None,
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
    """Say how much sarcasm a scored file holds, what about, when and where, in one HTML page."""
    from deadpan.reports.build import build_report
    from deadpan.reports.figures import as_json
    from deadpan.reports.request import ReportRequest
    from deadpan.reports.wording import percent

    _check_outputs(target, json_path, follow_up, inputs=[source, source + RECORD_SUFFIX, labels])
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
    unopened = f"The model {record.model!r} can't be opened, so rows have no highlights. Give its folder with --model."
    request = ReportRequest(
        reading,
        by=by or (),
        time_column=time_column,
        time_format=time_format,
        period=period and period.lower(),
        rating_column=rating_column,
        low_rating=low_rating,
        labels_path=labels,
        label_column=label_column,
        sentiment_column=sentiment_column,
        sentiment_range=sentiment_range,
        follow_up_path=follow_up,
        notes=[] if detector else [unopened],
        names_flags=True,
    )
    with progress_bar() as show:
        html, findings, _ = build_report(
            source,
            record,
            request,
            detector,
            progress=lambda rows, share: show(f"{rows:,} rows", share),
            record_is_guessed=not saved,
        )

    share = findings.share
    estimate, low, high = map(percent, share.estimate)
    tell(f"Counted {share.rows:,} of {counted(findings.rows, 'row')}, of which {share.flagged:,} are flagged.")
    for note in findings.notes:
        tell(note)
    basis = f"from {share.labels:,} labels" if share.labels else "from the flags. For a firmer one, give --labels"
    tell(f"Estimated share of sarcasm: {estimate} (95% interval {low} to {high}), {basis}.")
    if follow_up:
        tell(f"Wrote {counted(findings.complaints.rows, 'row')} to {follow_up}.")
    if json_path:
        write_page(json_path, as_json(findings))
    write_page(target, html)


def _check_outputs(page: str, json_path: str | None, follow_up: str | None, inputs: list[str | None]) -> None:
    """Before any work is done. No output may replace an input or another output."""
    check_page_target(page)
    if follow_up and not format_of(follow_up):
        raise DeadpanError(f"--follow-up writes a table. Give a name that ends in .xlsx or .csv, not {follow_up!r}.")
    taken = {Path(path).resolve() for path in inputs if path and path != STANDARD_STREAM}
    for path in filter(None, (page, json_path, follow_up)):
        if Path(path).resolve() in taken:
            raise DeadpanError(f"{path} is an input or another output of this report. Give each output its own name.")
        taken.add(Path(path).resolve())
        if path != STANDARD_STREAM:
            check_writable(Path(path))


def _scorer_of(record: Record, model: str | None, threads: int | None) -> Detector | None:
    """None if the record's model is no longer where it was."""
    try:
        return load(model or record.model, record.threshold, record.base_rate, threads=threads)
    except DeadpanError:
        if model:
            raise
        return None
