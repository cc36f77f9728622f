"""Working out a delimited file's separator and header from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from deadpan.errors import DeadpanError
from deadpan.tables.header import extent, filled, is_prose, named_header, unnamed_header
from deadpan.tables.source import MAX_RECORD_CHARACTERS
from deadpan.tables.table import ReadOptions

if TYPE_CHECKING:
    from _csv import Reader

# A one-column file has no separator, so its commas belong to the texts. Decoded text never holds a lone surrogate.
NO_SEPARATOR = "\ud800"

_SEPARATORS = ",;\t|"
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


class Dialect(NamedTuple):
    separator: str
    header_line: int  # counted from 0
    literal_quotes: bool
    names_text: bool  # whether the header was known by its text column


def parse(lines: Iterable[str], separator: str, literal_quotes: bool = False, strict: bool = True) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    return csv.reader(lines, delimiter=separator, quotechar=None if literal_quotes else '"', strict=strict)


class _Reading:
    """The sample as one separator would split it."""

    def __init__(self, lines: Sequence[str], first: int, separator: str, options: ReadOptions) -> None:
        self.separator = separator
        self.rows: list[list[str]] = []
        starts = [first]
        reader = parse(lines[first:], separator, options.literal_quotes, strict=False)
        for row in reader:
            self.rows.append(row)
            starts.append(first + reader.line_num)
        searched = self.rows[:1] if options.header_row else self.rows
        named = named_header(searched, options.text_columns)
        self.names_text = named is not None
        self.header = unnamed_header(searched) if named is None else named
        self.header_line = starts[self.header]
        self.width = len(self.rows[self.header]) if self.rows else 0

    def is_regular(self) -> bool:
        """Whether nearly all rows split into the same number of fields, as sentences with commas don't."""
        rows = [row for row in self.rows[self.header :] if filled(row)]
        widths = Counter(len(row) for row in rows if extent(row) > 1 and not is_prose(row))
        return len(rows) > 1 and max(widths.values(), default=0) >= 0.8 * len(rows)


def find_dialect(lines: Sequence[str], usual_separator: str, options: ReadOptions) -> Dialect:
    declared = re.fullmatch(r"sep=([^\r\n\"])[\r\n]*", lines[0], re.IGNORECASE)  # Excel's convention
    first = options.header_row - 1 if options.header_row else int(bool(declared))
    stated = _stated_separator(options.separator) if options.separator else declared and declared[1]
    readings = [
        _Reading(lines, first, mark, options) for mark in dict.fromkeys(stated or usual_separator + _SEPARATORS)
    ]
    named = [reading for reading in readings if reading.names_text]
    regular = [reading for reading in readings if reading.is_regular()]
    tables = [reading for reading in named if reading.width > 1]
    # A text such as "meh; review" in a one-column file must not pass for a header.
    tables = [table for table in tables if table in regular or table.header_line == min(r.header_line for r in named)]
    if tables:
        best = max(tables, key=lambda reading: (reading in regular, reading.width))
    elif named and not stated and (options.text_columns or options.header_row or not regular):
        return Dialect(NO_SEPARATOR, named[0].header_line, options.literal_quotes, names_text=True)
    else:
        best = max(readings, key=lambda reading: (reading in regular, reading.width))
    literal = options.literal_quotes or (best.separator == "\t" and _quotes_are_text(lines[best.header_line :]))
    return Dialect(best.separator, best.header_line, literal, best.names_text)


def _stated_separator(given: str) -> str:
    separator = _SEPARATOR_NAMES.get(given.lower(), given)
    if len(separator) != 1 or separator in '"\r\n':
        raise DeadpanError(
            f"--separator takes one character, such as ';', or the word tab, not {given!r}.", option="separator"
        )
    return separator


def _quotes_are_text(lines: Sequence[str]) -> bool:
    """Many programs write tab-separated files with no quoting: every line is a row, and quotes don't pair up."""
    if len({line.count("\t") for line in lines if line.strip()}) > 1:
        return False
    try:
        for line in lines:
            next(parse([line], "\t"), None)
    except csv.Error:
        return not _parses_quoted(lines)
    return False


def _parses_quoted(lines: Sequence[str]) -> bool:
    try:
        return len({len(row) for row in parse(lines, "\t") if row}) == 1
    except csv.Error:
        return False
