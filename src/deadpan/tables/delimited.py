"""CSV, TSV and one text per line."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import TextIO

from deadpan.errors import DeadpanError
from deadpan.tables.dialect import NO_SEPARATOR, Dialect, find_dialect, parse
from deadpan.tables.header import SAMPLE_ROWS, extent
from deadpan.tables.source import MAX_RECORD_CHARACTERS, Source
from deadpan.tables.table import Output, ReadOptions, Row, Table
from deadpan.tables.values import to_text

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")


def read_delimited(source: Source, usual_separator: str, options: ReadOptions) -> Table:
    lines = source.lines()
    sample = _sample(source, lines, options)
    if options.column_names:
        dialect = Dialect(usual_separator, 0, options.literal_quotes, names_text=True)
        return _read(source, [usual_separator.join(options.column_names), *sample], lines, dialect)
    return _read(source, sample, lines, find_dialect(sample, usual_separator, options))


def read_lines(source: Source, options: ReadOptions) -> Table:
    lines = source.lines()
    sample = _sample(source, lines, options)
    if not options.format:
        # Spreadsheets save tab-separated tables as .txt.
        dialect = find_dialect(sample, "\t", options)
        headed = dialect.separator != NO_SEPARATOR and dialect.names_text and _is_table(sample, dialect)
        if headed or options.separator or options.header_row:
            return _read(source, sample, lines, dialect)
    rows = ([line.rstrip("\r\n")] for line in chain(sample, lines))
    return Table(["text"], fraction_read=source.fraction_read).fill(rows)


def _is_table(sample: list[str], dialect: Dialect) -> bool:
    header, *rows = parse(sample[dialect.header_line :], dialect.separator, dialect.literal_quotes, strict=False)
    alike = sum(len(row) == len(header) for row in rows)
    prose = any(cell.startswith(" ") for cell in header)
    return len(header) > 1 and not prose and 2 * alike > sum(map(bool, rows))


def _sample(source: Source, lines: Iterator[str], options: ReadOptions) -> list[str]:
    sample = []
    size = 0
    for line in islice(lines, SAMPLE_ROWS + (options.header_row or 0)):
        sample.append(line)
        size += len(line)
        if size > MAX_RECORD_CHARACTERS // 10 and len(sample) > (options.header_row or 1):
            break
    if not sample:
        raise DeadpanError(f"{source.name} is empty.")
    if len(sample) < (options.header_row or 0):
        raise DeadpanError(f"{source.name} has only {len(sample)} lines, fewer than --header-row.", option="header_row")
    if 4 * sample[0].count("\0") > len(sample[0]):  # UTF-16 with no byte-order mark is valid UTF-8
        raise source.wrong_encoding()
    return sample


def _read(source: Source, sample: list[str], lines: Iterator[str], dialect: Dialect) -> Table:
    rows = _rows(source.name, chain(sample[dialect.header_line :], lines), dialect)
    columns = next(rows, [])
    if not extent(columns):
        raise DeadpanError(
            f"{source.name} has no header: it is empty where the column names should be.", option="header_row"
        )
    titles = sum(bool(line.strip(f" \t\r\n{dialect.separator}")) for line in sample[: dialect.header_line])
    header_row = dialect.header_line + 1
    return Table(columns, fraction_read=source.fraction_read, title_rows=titles, header_row=header_row).fill(rows)


def _rows(name: str, lines: Iterator[str], dialect: Dialect) -> Iterator[list[str]]:
    """The header, then rows of its width."""
    reader = parse(lines, dialect.separator, dialect.literal_quotes)
    width = None
    lines_done = dialect.header_line
    try:
        for row in reader:
            width = width or len(row)
            if len(row) != width:
                if extent(row) > width:
                    raise DeadpanError(
                        f"Line {lines_done + 1:,} of {name} has {len(row)} fields, but the header has {width}. "
                        f"Put quotes around values that hold {dialect.separator!r}, "
                        "or give --separator or --header-row if either was mistaken.",
                        option="separator",
                    )
                row = row[:width] + [""] * (width - len(row))
            lines_done = dialect.header_line + reader.line_num
            yield row
    except csv.Error as error:
        if "field limit" in str(error):
            cause = f"a value of over {MAX_RECORD_CHARACTERS:,} characters, or a quote that is never closed"
        else:
            cause = "a quote that isn't closed at the end of its value"
        raise DeadpanError(
            f"Line {lines_done + 1:,} of {name} starts {cause}. Double any quote inside a quoted value, "
            "or give --literal-quotes if quotes in this file are just text.",
            option="literal_quotes",
        ) from error


def _escape_formula(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _spell(row: Row, escape_formulas: bool) -> list[str]:
    cells = [value if type(value) is str else to_text(value) for value in row]
    return list(map(_escape_formula, cells)) if escape_formulas else cells


def write_delimited(stream: TextIO, output: Output, separator: str, escape_formulas: bool) -> None:
    writer = csv.writer(stream, delimiter=separator)
    writer.writerow(_spell(output.columns, escape_formulas))
    writer.writerows(_spell(row, escape_formulas) for row in output.rows())


def write_lines(stream: TextIO, output: Output, escape_formulas: bool) -> None:
    """A line per row with tabs between values, no header and no quoting."""
    # With one input column, the added ones can still be told from the end of the line.
    unwritable = re.compile(r"[\r\n]" if len(output.source.columns) == 1 else r"[\r\n\t]")
    for number, row in enumerate(output.rows(), 1):
        cells = _spell(row, escape_formulas)
        if any(map(unwritable.search, cells)):
            raise DeadpanError(f"Row {number:,} holds a line break or a tab, which .txt can't. Write .tsv or .csv.")
        stream.write("\t".join(cells) + "\n")
