"""Several files of the same columns, read as one table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.columns import same_name
from deadpan.tables.reading import open_table
from deadpan.tables.table import Batch, ReadOptions, Table


def _check_alike(first: Table, other: Table, paths: tuple[str, str]) -> None:
    if len(first.columns) != len(other.columns) or not all(map(same_name, first.columns, other.columns)):
        cause = f"their columns differ: {quoted(first.columns)} against {quoted(other.columns)}"
    elif first.arrow_schema != other.arrow_schema:
        cause = "their columns have different types"
    else:
        return
    raise DeadpanError(f"{paths[0]} and {paths[1]} can't share an output, as {cause}. Name a folder with -o.")


@contextmanager
def open_tables(paths: Sequence[str], options: ReadOptions) -> Iterator[tuple[Table, str]]:
    """As `open_table`, with the first file's format. The table's `path` follows the file being read."""
    with open_table(paths[0], options) as (first, format):
        if len(paths) == 1:
            yield first, format
            return
        for path in paths[1:]:  # so that a mismatch shows before hours of scoring, not after
            with open_table(path, options) as (other, _):
                _check_alike(first, other, (paths[0], path))
        merged = replace(first, empty_rows=0)

        def part(number: int, table: Table) -> Iterator[Batch]:
            merged.path = table.path
            merged.fraction_read = lambda: (number + (table.fraction_read() or 0)) / len(paths)
            yield from table.batches
            merged.empty_rows += table.empty_rows

        def batches() -> Iterator[Batch]:
            yield from part(0, first)
            for number, path in enumerate(paths[1:], 1):
                with open_table(path, options) as (table, _):
                    yield from part(number, table)

        merged.batches = batches()
        yield merged, format
