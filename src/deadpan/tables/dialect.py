"""Working out a delimited file's separator and header from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from deadpan.errors import DeadpanError
from deadpan.tables.header import extent, filled, find_header, is_split_sentence
from deadpan.tables.source import MAX_RECORD_CHARACTERS
from deadpan.tables.table import MAX_COLUMNS, ReadOptions

if TYPE_CHECKING:
    from _csv import Reader

# A one-column file has no separator, so its commas belong to the texts. Decoded text never holds a lone surrogate.
NO_SEPARATOR = "\ud800"
SEPARATORS = ",;\t|"

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|", "space": " "}


class Dialect(NamedTuple):
    separator: str
    first_line: int  # that of the header, or else of the first row, counted from 0
    literal_quotes: bool = False
    names_text: bool = False  # whether the header was known by its text column
    spaced: bool = False  # whether a space follows each separator


def parse(lines: Iterable[str], dialect: Dialect, strict: bool = True) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARACTERS))
    return csv.reader(
        lines,
        delimiter=dialect.separator,
        quotechar=None if dialect.literal_quotes else '"',
        skipinitialspace=dialect.spaced,
        strict=strict,
    )


class _Split:
    """The sample as one separator would split it."""

    def __init__(self, lines: Sequence[str], first: int, separator: str, options: ReadOptions) -> None:
        self.separator = separator
        self.rows: list[list[str]] = []
        starts = [first]
        reader = parse(lines[first:], Dialect(separator, first, options.literal_quotes), strict=False)
        for row in reader:
            self.rows.append(row[: MAX_COLUMNS + 1])
            starts.append(first + reader.line_num)
        self.header, self.names_text = 0, False
        if not options.no_header:
            searched = self.rows[:1] if options.header_row else _with_quoted_cells_rejoined(self.rows)
            self.header, self.names_text = find_header(searched, options.text_columns)
        self.header_line = starts[self.header]
        self.width = len(self.rows[self.header]) if self.rows else 0

    def is_regular(self) -> bool:
        """Whether nearly all rows split into the same number of fields, as sentences with commas don't."""
        rows = [row for row in self.rows[self.header :] if filled(row)]
        widths = Counter(len(row) for row in rows if extent(row) > 1 and not is_split_sentence(row))
        return len(rows) > 1 and max(widths.values(), default=0) >= 0.8 * len(rows)

    def is_spaced(self) -> bool:
        header = self.rows[self.header] if self.rows else []
        return extent(header) > 1 and is_split_sentence(header) and self.separator != " "


def _with_quoted_cells_rejoined(rows: Sequence[list[str]]) -> list[list[str]]:
    """A space before a quote hides it from the parser, which makes the row seem wider than its header."""
    rejoined = []
    for row in rows:
        span = split_quoted_value(row)
        rejoined.append([*row[: span.start], " ".join(row[span]), *row[span.stop :]] if span else row)
    return rejoined


def split_quoted_value(row: Sequence[str]) -> slice | None:
    """The cells into which a quoted value was split, because a space stood before its opening quote."""
    for start, cell in enumerate(row):
        if cell.startswith(" ") and cell.lstrip(" ").startswith('"') and cell.count('"') % 2:
            for end in range(start + 1, len(row)):
                if row[end].count('"') % 2:
                    return slice(start, end + 1) if row[end].rstrip().endswith('"') else None
    return None


def find_dialect(lines: Sequence[str], usual_separator: str, options: ReadOptions) -> Dialect:
    declared = re.fullmatch(r"sep=([^\r\n\"])[\r\n]*", lines[0], re.IGNORECASE)  # Excel's convention
    first = options.header_row - 1 if options.header_row else int(bool(declared))
    stated = _stated_separator(options.separator) if options.separator else declared and declared[1]
    splits = [_Split(lines, first, mark, options) for mark in dict.fromkeys(stated or usual_separator + SEPARATORS)]
    best = splits[0] if stated else _best_split(splits, options)
    if best is None:
        header_line = next((split.header_line for split in splits if split.names_text), first)
        return Dialect(NO_SEPARATOR, header_line, options.literal_quotes, names_text=not options.no_header)
    literal = options.literal_quotes or (best.separator == "\t" and _quotes_are_text(lines[best.header_line :]))
    return Dialect(best.separator, best.header_line, literal, best.names_text, best.is_spaced())


def _best_split(splits: Sequence[_Split], options: ReadOptions) -> _Split | None:
    """None for a file of one column."""
    regular = [split for split in splits if split.is_regular()]
    if options.no_header:
        usual = splits[0]
        first_row_splits = usual.width > 1 and not usual.is_spaced()
        plain_choice = usual if first_row_splits and (usual.separator == "\t" or len(usual.rows) == 1) else None
        return max(regular, key=lambda split: split.width, default=plain_choice)
    named = [split for split in splits if split.names_text]
    # A text such as "meh; review" in a one-column file must not pass for a header.
    earliest = min((split.header_line for split in named), default=0)
    tables = [split for split in named if split.width > 1 and (split in regular or split.header_line == earliest)]
    if named and not tables and (options.text_columns or options.header_row or not regular):
        return None
    return max(tables or splits, key=lambda split: (split in regular, split.width))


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
    return not _parses_quoted(lines) and not all(_parses_quoted([line]) for line in lines if line.strip())


def _parses_quoted(lines: Sequence[str]) -> bool:
    try:
        return len({len(row) for row in parse(lines, Dialect("\t", 0)) if row}) == 1
    except csv.Error:
        return False
