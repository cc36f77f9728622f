import sys
from typing import Annotated

from typer import Argument, Option

from deadpan.cli import options
from deadpan.cli.console import counted, describe, progress_bar, tell, tell_columns, tell_empty_rows
from deadpan.detector import load
from deadpan.scoring import Counts, Destination, output_format, refuse_overwriting, score_table
from deadpan.tables.formats import FORMATS, STANDARD_STREAM
from deadpan.tables.reading import open_table
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import ReadOptions
from deadpan.text import MAX_CHARACTERS


def predict(
    source: Annotated[str, Argument(metavar="IN", help="The file to score, or - for standard input.")],
    target: Annotated[str, Option("-o", "--output", help="The file to write, or - for standard output.")] = "-",
    model: options.Model = "default",
    text_columns: options.TextColumns = None,
    context_column: options.ContextColumn = None,
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
    prefix: Annotated[str, Option("--prefix", help="Put this before the names of the added columns.")] = "",
    escape_formulas: Annotated[
        bool, Option("--escape-formulas", help="In CSV and TSV, put ' before values that a spreadsheet would run.")
    ] = False,
    input_format: options.InputFormat = None,
    target_format: Annotated[str | None, Option("--output-format", help=f"One of {', '.join(FORMATS)}.")] = None,
    encoding: options.Encoding = None,
    separator: options.Separator = None,
    sheet: options.Sheet = None,
    header_row: options.HeaderRow = None,
    literal_quotes: options.LiteralQuotes = False,
    threads: options.Threads = None,
) -> None:
    """Add sarcasm_probability and sarcasm_flag to every row of a file."""
    detector = load(model, threshold, base_rate, threads=threads)
    reading = ReadOptions(input_format, encoding, separator, sheet, header_row, literal_quotes, text_columns or ())
    with open_table(source, reading) as (table, source_format):
        refuse_overwriting(source, target)
        destination = Destination(target, output_format(target, target_format, source_format), prefix, escape_formulas)
        selection = TextSelection(table.columns, reading.text_columns, context_column)
        tell_columns(table, selection)
        with progress_bar(wanted=target != STANDARD_STREAM or not sys.stdout.isatty()) as show:
            counts = score_table(
                detector, table, selection, destination, lambda done: show(f"{done.rows:,} rows", table.fraction_read())
            )
    _tell_counts(counts)
    tell_empty_rows(table)
    tell(describe(detector))
    if target != STANDARD_STREAM:
        tell(f"Wrote {target}.")


def _tell_counts(counts: Counts) -> None:
    share = f" ({counts.flagged / counts.scored:.1%})" if counts.scored else ""
    tell(f"Scored {counts.scored:,} of {counted(counts.rows, 'row')} and flagged {counts.flagged:,}{share}.")
    if counts.blank:
        tell(f"Left unscored: {counted(counts.blank, 'blank text')}.")
    if counts.too_long:
        tell(f"Left unscored: {counted(counts.too_long, 'text')} too long, over {MAX_CHARACTERS:,} characters.")
