import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan.cli import llm_options, options
from deadpan.cli.console import describe, progress_bar, tell, tell_columns, tell_short_rows
from deadpan.detector import load
from deadpan.errors import DeadpanError, counted, quoted
from deadpan.llm.endpoint import DEFAULT_CONCURRENCY
from deadpan.llm.prompt import count_answers
from deadpan.scoring.job import Listener, score_job
from deadpan.scoring.plan import plan_jobs
from deadpan.scoring.record import Counts
from deadpan.scoring.request import Request
from deadpan.tables.formats import STANDARD_STREAM
from deadpan.tables.table import ReadOptions
from deadpan.text import MAX_CHARACTERS

_MUCH_NOT_ENGLISH = 0.1


@options.reads_table
def predict(
    sources: Annotated[list[str], Argument(metavar="IN...", help="Files, folders, patterns, or - for standard input.")],
    target: Annotated[str, Option("-o", "--output", help="A file or folder to write, or - for standard output.")] = "-",
    model: options.Model = "default",
    context_column: options.ContextColumn = None,
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
    explain: Annotated[bool, Option("--explain", help="Add the cues and passage of flagged rows.")] = False,
    explain_all: Annotated[bool, Option("--explain-all", help="Add them for every row. This is slow.")] = False,
    sentiment: Annotated[bool, Option("--sentiment", help="Add literal and intended sentiment.")] = False,
    sentiment_column: Annotated[
        str | None, Option("--sentiment-column", help="Your own literal sentiment: numbers, or words like positive.")
    ] = None,
    sentiment_range: Annotated[
        tuple[float, float] | None,
        Option("--sentiment-range", metavar="WORST BEST", help="The scale of its numbers, such as 0 1."),
    ] = None,
    strip_quotes: options.StripQuotes = False,
    prefix: options.Prefix = "",
    escape_formulas: Annotated[
        bool, Option("--escape-formulas", help="In CSV and TSV, put ' before values that a spreadsheet would run.")
    ] = False,
    resume: Annotated[bool, Option("--resume", help="Carry on where the same command was stopped.")] = False,
    second_opinion: llm_options.SecondOpinion = None,
    llm_url: llm_options.Url = None,
    llm_model: llm_options.Model = None,
    llm_concurrency: llm_options.Concurrency = DEFAULT_CONCURRENCY,
    target_format: options.OutputFormat = None,
    threads: options.Threads = None,
    *,
    reading: ReadOptions,
) -> None:
    """Add sarcasm_probability and sarcasm_flag to every row of a file."""
    request = Request(
        reading,
        context_column,
        strip_quotes,
        explain_all or ("flagged" if explain else False),
        sentiment,
        sentiment_column,
        sentiment_range,
        prefix,
        escape_formulas,
        llm_options.second_opinion_request(second_opinion, llm_url, llm_model, llm_concurrency),
    )
    detector = load(model, threshold, base_rate, threads=threads)
    plan = plan_jobs(sources, target, reading.format, target_format)
    if plan.passed_over:
        tell(f"Passed over {counted(len(plan.passed_over), 'file')} of no known format: {quoted(plan.passed_over, 5)}.")
    for job in plan.jobs:
        with progress_bar(wanted=target != STANDARD_STREAM or not sys.stdout.isatty()) as show:
            listener = Listener(
                tell_columns,
                lambda rows, share: show(f"{rows:,} rows", share),
                lambda rows: tell(f"Kept the scores of {counted(rows, 'row')} from the earlier run."),
                sending=tell,
            )
            try:
                record = score_job(detector, job, request, listener, resume)
            except DeadpanError as error:
                named = len(plan.jobs) == 1 or Path(job.sources[0]).name in str(error)
                raise error if named else DeadpanError(f"{job.sources[0]}: {error}", error.option) from None
        _tell_counts(record)
        if record.second_opinion:
            tell(f"Second opinions: {count_answers(record.second_opinion.answers) or 'none'}.")
        if target != STANDARD_STREAM:
            tell(f"Wrote {job.target}.")
    tell(describe(detector))


def _tell_counts(counts: Counts) -> None:
    share = f" ({counts.flagged / counts.scored:.1%})" if counts.scored else ""
    tell(f"Scored {counts.scored:,} of {counted(counts.rows, 'row')} and flagged {counts.flagged:,}{share}.")
    if counts.blank:
        tell(f"Left unscored: {counted(counts.blank, 'blank text')}.")
    if counts.too_long:
        tell(f"Left unscored: {counted(counts.too_long, 'text')} too long, over {MAX_CHARACTERS:,} characters.")
    if counts.empty_rows_skipped:
        tell(f"Skipped {counted(counts.empty_rows_skipped, 'empty row')}.")
    tell_short_rows(counts.short_rows, counts.first_short_row)
    if counts.not_english_share >= _MUCH_NOT_ENGLISH:
        tell(f"Warning: about {counts.not_english_share:.0%} of the texts are not English. Their scores mean little.")
