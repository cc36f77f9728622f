"""Writing CSV, TSV and one text per line."""

import csv
import re
from typing import TextIO

from deadpan.errors import DeadpanError
from deadpan.tables.formulas import escape_formula
from deadpan.tables.table import Output, Row
from deadpan.tables.values import to_text


def _spell(row: Row, escape_formulas: bool) -> list[str]:
    cells = [value if type(value) is str else to_text(value) for value in row]
    return list(map(escape_formula, cells)) if escape_formulas else cells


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
