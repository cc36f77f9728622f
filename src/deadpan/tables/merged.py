"""Several files of the same columns, read as one table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.reading import open_table
from deadpan.tables.table import Batch, ReadOptions, Table
from deadpan.tables.values import Absent
from deadpan.text.folding import folded

_JSON_FORMATS = {"json", "jsonl"}


@contextmanager
def open_tables(paths: Sequence[str], options: ReadOptions) -> Iterator[tuple[Table, str]]:
    """As `open_table`, with the first file's format. The table's `path` follows the file being read.

    Columns are matched by name. JSON files may differ in their keys, as the records within one file may.
    """
    with open_table(paths[0], options) as (first, format):
        if len(paths) == 1:
            yield first, format
            return
        merged = replace(first, empty_rows=0, short_rows=0, first_short_row="")
        for path in paths[1:]:  # so that a mismatch shows before hours of scoring, not after
            with open_table(path, options) as (other, other_format):
                if {format, other_format} <= _JSON_FORMATS:
                    _add_columns(merged, _own_columns(other), other.columns)
                else:
                    _check_alike(first, other)
                merged.byte_order_mark |= other.byte_order_mark

        def part(number: int, table: Table) -> Iterator[Batch]:
            merged.path = table.path
            merged.fraction_read = lambda: (number + (table.fraction_read() or 0)) / len(paths)
            yield from _rearranged(table, merged.columns)
            merged.empty_rows += table.empty_rows
            merged.short_rows += table.short_rows
            merged.first_short_row = merged.first_short_row or table.first_short_row

        def batches() -> Iterator[Batch]:
            yield from part(0, first)
            for number, path in enumerate(paths[1:], 1):
                with open_table(path, options) as (table, _):
                    yield from part(number, table)

        merged.batches = batches()
        yield merged, format


def _own_columns(table: Table) -> list[str]:
    return table.columns[: len(table.columns) - table.nested_fields]


def _add_columns(merged: Table, own: Sequence[str], own_and_nested: Sequence[str]) -> None:
    """Add those that are new, and keep the nested fields last."""

    def union(names: Sequence[str], more: Sequence[str]) -> list[str]:
        known = set(map(folded, names))
        return [*names, *(name for name in more if folded(name) not in known)]

    all_own = union(_own_columns(merged), own)
    merged.columns = union(union(all_own, merged.columns), own_and_nested)
    merged.nested_fields = len(merged.columns) - len(all_own)


def _check_alike(first: Table, other: Table) -> None:
    names, other_names = (list(map(folded, _own_columns(table))) for table in (first, other))
    in_other_order = sorted(names) == sorted(other_names) and len(set(names)) == len(names)
    if names != other_names and not in_other_order:
        cause = f"their columns differ: {quoted(first.columns)} against {quoted(other.columns)}"
    elif first.arrow_schema != other.arrow_schema:
        cause = "their columns have different types, or a different order"
    else:
        return
    raise DeadpanError(f"{first.path} and {other.path} can't share an output, as {cause}. Name a folder with -o.")


def _rearranged(table: Table, columns: Sequence[str]) -> Iterator[Batch]:
    """The table's batches, with their values under `columns`."""
    if list(map(folded, table.columns)) == list(map(folded, columns)):
        yield from table.batches
        return
    exact = {name: index for index, name in enumerate(table.columns)}
    loose = {folded(name): index for index, name in enumerate(table.columns) if name not in columns}
    places = [exact.get(name, loose.get(folded(name))) for name in columns]
    for batch in table.batches:
        yield Batch([[Absent.KEY if place is None else row[place] for place in places] for row in batch.rows()])
