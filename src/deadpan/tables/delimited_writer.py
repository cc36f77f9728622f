"""Writing CSV, TSV and one text per line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from types import NoneType
from typing import TextIO, cast

from deadpan.errors import DeadpanError
from deadpan.tables.formulas import escape_formula
from deadpan.tables.table import Extended, Output
from deadpan.tables.values import to_text

_SPELLINGS = {True: "true", False: "false", None: ""}


def _spelled(column: Sequence[object], escape_formulas: bool) -> Iterable[str]:
    """A whole column at once, since most hold one type, and those need no function call for each value."""
    types = set(map(type, column))
    if types == {float}:
        texts: Iterable[str] = map(repr, column)
    elif types <= {bool, NoneType}:
        texts = map(_SPELLINGS.__getitem__, cast(Sequence[bool | None], column))
    else:
        texts = cast(Sequence[str], column) if types == {str} else map(to_text, column)
    return map(escape_formula, texts) if escape_formulas else texts


def _spelled_rows(extended: Extended, escape_formulas: bool) -> Iterator[tuple[str, ...]]:
    columns = [*zip(*extended.batch.rows(), strict=True), *extended.added]
    return zip(*(_spelled(column, escape_formulas) for column in columns), strict=True)


def write_delimited(stream: TextIO, output: Output, separator: str, escape_formulas: bool) -> None:
    writer = csv.writer(stream, delimiter=separator)
    writer.writerow(_spelled(output.columns, escape_formulas))
    for extended in output.batches:
        writer.writerows(_spelled_rows(extended, escape_formulas))


def write_lines(stream: TextIO, output: Output, escape_formulas: bool) -> None:
    """A line per row with tabs between values, no header and no quoting."""
    # With one input column, the added ones can still be told from the end of the line.
    unwritable = re.compile(r"[\r\n]" if len(output.source.columns) == 1 else r"[\r\n\t]")
    rows = (row for extended in output.batches for row in _spelled_rows(extended, escape_formulas))
    for number, cells in enumerate(rows, 1):
        if any(map(unwritable.search, cells)):
            raise DeadpanError(f"Row {number:,} holds a line break or a tab, which .txt can't. Write .tsv or .csv.")
        stream.write("\t".join(cells) + "\n")
