"""Reading CSV, TSV and one text per line."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from deadpan.errors import DeadpanError
from deadpan.tables.dialect import NO_SEPARATOR, SEPARATORS, Dialect, find_dialect, parse, split_quoted_value
from deadpan.tables.header import SAMPLE_ROWS, extent, filled, numbered_columns
from deadpan.tables.source import MAX_RECORD_CHARACTERS, Source
from deadpan.tables.table import MAX_COLUMNS, ReadOptions, Table, too_many_columns


def read_delimited(source: Source, usual_separator: str, options: ReadOptions) -> Table:
    lines = source.lines()
    sample = _sample(source, lines, options)
    if options.column_names:
        dialect = Dialect(usual_separator, 0, options.literal_quotes)
        return _filled(Table(list(options.column_names)), source, chain(sample, lines), dialect)
    if not options.no_header and max(map(sample[0].count, SEPARATORS)) > MAX_COLUMNS:
        raise too_many_columns(source.name)
    return _read(source, sample, lines, find_dialect(sample, usual_separator, options), options)


def read_lines(source: Source, options: ReadOptions) -> Table:
    lines = source.lines()
    sample = _sample(source, lines, options)
    if not options.format:
        # Spreadsheets save tab-separated tables as .txt.
        dialect = find_dialect(sample, "\t", options)
        has_columns = dialect.separator == "\t" if options.no_header else dialect.names_text
        if (has_columns and _is_table(sample, dialect)) or options.separator or options.header_row:
            return _read(source, sample, lines, dialect, options)
    rows = ([line.rstrip("\r\n")] for line in chain(sample, lines))
    columns = numbered_columns(1) if options.no_header else ["text"]
    return Table(columns, fraction_read=source.fraction_read, is_headerless=True).fill(rows)


def _is_table(sample: list[str], dialect: Dialect) -> bool:
    if dialect.separator == NO_SEPARATOR or dialect.spaced:
        return False
    header, *rows = parse(sample[dialect.first_line :], dialect, strict=False)
    alike = sum(len(row) == len(header) for row in rows)
    is_prose = any(cell.startswith(" ") for cell in header)
    return len(header) > 1 and not is_prose and 2 * alike > sum(map(bool, rows))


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


def _read(source: Source, sample: list[str], lines: Iterator[str], dialect: Dialect, options: ReadOptions) -> Table:
    rest = chain(sample[dialect.first_line :], lines)
    if options.no_header:
        rows = parse(sample[dialect.first_line :], dialect, strict=False)
        width = next((len(row) for row in rows if row), 1)
        if width > MAX_COLUMNS:
            raise too_many_columns(source.name)
        return _filled(Table(numbered_columns(width), is_headerless=True), source, rest, dialect)
    header_reader = parse(rest, dialect)
    try:
        columns = next(header_reader, [])
    except csv.Error as error:
        raise _bad_quote(error, f"Line {dialect.first_line + 1:,} of {source.name}") from error
    if len(columns) > MAX_COLUMNS:
        raise too_many_columns(source.name)
    if not extent(columns):
        raise DeadpanError(
            f"{source.name} has no header: it is empty where the column names should be.", option="header_row"
        )
    titles = sum(bool(line.strip(f" \t\r\n{dialect.separator}")) for line in sample[: dialect.first_line])
    table = Table(columns, title_rows=titles, header_row=dialect.first_line + 1)
    return _filled(table, source, rest, dialect._replace(first_line=dialect.first_line + header_reader.line_num))


def _filled(table: Table, source: Source, lines: Iterator[str], dialect: Dialect) -> Table:
    table.fraction_read = source.fraction_read
    return table.fill(_rows(table, source.name, lines, dialect))


def _rows(table: Table, name: str, lines: Iterator[str], dialect: Dialect) -> Iterator[list[str]]:
    """Rows of the table's width. `lines` starts at the dialect's first line."""
    reader = parse(lines, dialect)
    width = len(table.columns)
    check_quotes = width > 1 and not dialect.literal_quotes
    lines_read = 0

    def place() -> str:
        return f"{dialect.first_line + lines_read + 1:,} of {name}"

    try:
        for row in reader:
            if len(row) > MAX_COLUMNS:
                raise too_many_columns(f"Line {place()}")
            if check_quotes and (reader.line_num > lines_read + 1 or ' "' in "".join(row)):
                _check_quotes(row, dialect.separator, f"Line {place()}")
            if len(row) > width and extent(row) > width:
                raise DeadpanError(
                    f"Line {place()} has {len(row)} fields, but the table has {width} columns. "
                    f"Put quotes around values that hold {dialect.separator!r}, "
                    "or give --separator or --header-row if either was mistaken.",
                    option="separator",
                )
            if len(row) < width and filled(row):
                table.short_rows += 1
                table.first_short_row = table.first_short_row or f"line {place()}"
            lines_read = reader.line_num
            yield row if len(row) == width else row[:width] + [""] * (width - len(row))
    except csv.Error as error:
        raise _bad_quote(error, f"Line {place()}") from error


def _check_quotes(row: list[str], separator: str, place: str) -> None:
    """Refuse a row that parses, but most likely not as its writer meant."""
    if split_quoted_value(row):
        raise DeadpanError(
            f"{place} has a space before an opening quote, so the quoted value would be split. Remove the space, "
            "or give --literal-quotes if quotes in this file are just text.",
            option="literal_quotes",
        )
    if _is_several_rows(row, separator):
        raise DeadpanError(
            f"{place} opens a quote that runs on over lines which look like rows. Give --literal-quotes if quotes in "
            "this file are just text.",
            option="literal_quotes",
        )


def _is_several_rows(row: list[str], separator: str) -> bool:
    """Whether two stray quotes have joined several lines, each of which has the fields of a whole row."""
    lines = [line.split(separator) for line in re.split(r"[\r\n]+", separator.join(row))]
    if len(lines) < 2 or any(len(fields) != len(row) for fields in lines):
        return False
    if separator == "\t":
        return True
    # Unlike tabs, commas are common in texts, so the lines must also be numbered in sequence.
    numbers = [int(fields[0]) for fields in lines if re.fullmatch(r"\d{1,18}", fields[0])]
    return bool(numbers) and numbers == list(range(numbers[0], numbers[0] + len(lines)))


def _bad_quote(error: csv.Error, place: str) -> DeadpanError:
    if "field limit" in str(error):
        cause = f"a value of over {MAX_RECORD_CHARACTERS:,} characters, or a quote that is never closed"
    else:
        cause = "a quote that isn't closed at the end of its value"
    return DeadpanError(
        f"{place} starts {cause}. Double any quote inside a quoted value, "
        "or give --literal-quotes if quotes in this file are just text.",
        option="literal_quotes",
    )
