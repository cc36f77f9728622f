"""Guessing which column holds the text, by its name and by what it holds."""

from collections.abc import Sequence
from functools import cached_property

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.columns import is_question, same_name, text_name_strength
from deadpan.tables.contents import Contents, is_number_or_time
from deadpan.tables.table import Batch, Table
from deadpan.tables.values import to_text

_SAMPLE_ROWS = 1000


class _Column:
    def __init__(self, table: Table, sample: Batch, index: int) -> None:
        self.name = table.columns[index]
        self._sample = sample
        self._index = index
        self.nested = index >= len(table.columns) - table.nested_fields
        # A survey export may have a code in its header, and the question in a row below.
        names = [self.name, *(to_text(row[index]) for row in table.extra_header_rows)]
        self.name_strength = max(text_name_strength(self.name), text_name_strength(self.name.rpartition(".")[2]))
        self.is_question = any(map(is_question, names)) or any(map(text_name_strength, names[1:]))

    @cached_property
    def _values(self) -> list[object]:
        try:
            return self._sample.column(self._index)[:_SAMPLE_ROWS]
        except DeadpanError:  # a Parquet type that Python lacks, so no text
            return [b""]

    @cached_property
    def contents(self) -> Contents:
        return Contents(to_text(value) for value in self._values if not isinstance(value, dict | list | bytes))

    def holds_objects(self) -> bool:
        return not self.contents and any(isinstance(value, dict | list | bytes) for value in self._values)

    def holds_records(self) -> bool:
        """Whether its values are lists of objects that have a text of their own, as in a page of an API's results."""
        firsts = [value[0] for value in self._values if isinstance(value, list) and value]
        return any(isinstance(first, dict) and any(map(text_name_strength, first)) for first in firsts)

    def could_be_text(self) -> bool:
        return not self.holds_objects() and self.contents.could_be_text()


def guess_text_column(table: Table, context_column: str | None = None) -> str:
    """The name of the one column that clearly holds the text. Where it is close, an error asks for a choice."""
    if table.is_headerless and len(table.columns) == 1:
        return table.columns[0]
    sample = table.first_batch()
    columns = [_Column(table, sample, index) for index in range(len(table.columns))]
    if context_column and len(columns) > 1:
        columns = [column for column in columns if not same_name(column.name, context_column)]
    candidates = _best_named(columns) or _best_unnamed(table, columns)
    if len(candidates) > 1:
        cause = f"Several columns could hold the text: {quoted(column.name for column in candidates)}"
        raise _ask(table, cause, "Repeat the flag to join columns.")
    if not candidates:
        raise _none_found(table, columns)
    [chosen] = candidates
    if not same_name(chosen.name, "text") and not chosen.contents.is_prose():
        _refuse_if_outdone(table, chosen, columns)
    return chosen.name


def _best_named(columns: Sequence[_Column]) -> list[_Column]:
    """Those with the most usual names for text. Nested fields count only where no other column does."""
    named = [column for column in columns if column.name_strength and column.could_be_text()]
    if not named:
        return []

    def rank(column: _Column) -> tuple[int, int, bool]:
        depth = column.name.count(".")
        return -depth if column.nested else 0, column.name_strength, text_name_strength(column.name) > 0

    best = max(map(rank, named))
    return [column for column in named if rank(column) == best]


def _best_unnamed(table: Table, columns: Sequence[_Column]) -> list[_Column]:
    """The columns of prose that answer a question, or in a file with no header, all columns of prose."""
    if table.is_headerless:
        possible = list(columns)
    elif any(map(is_number_or_time, table.columns)):  # then the header is likely a row of data
        possible = []
    else:
        possible = [column for column in columns if column.is_question]
    if len(possible) == len(table.columns) == 1 and possible[0].could_be_text():
        return possible
    prose = [column for column in possible if column.contents.is_prose()]
    if not any(column.contents.is_sentences() for column in prose):
        return prose + [column for column in columns if prose and column.contents.is_sentences()]
    return prose


def _refuse_if_outdone(table: Table, chosen: _Column, columns: Sequence[_Column]) -> None:
    """For a column that has a name for text but holds only short values, such as "Success" or "positive"."""
    for column in columns:
        if column.holds_records():
            raise DeadpanError(
                f"The rows seem to lie under {column.name!r}. Give --records {column.name}, "
                f"or give --text-column {chosen.name} if that is the text.",
                option="records",
            )
    rivals = [column.name for column in columns if column.contents.is_sentences()]
    if rivals:
        raise _ask(table, f"Column {chosen.name!r} is named like text, but the sentences are in {quoted(rivals)}", "")


def _none_found(table: Table, columns: Sequence[_Column]) -> DeadpanError:
    with_records = [column.name for column in columns if column.holds_records()]
    if with_records:
        return DeadpanError(
            f"The texts lie in lists, under {quoted(with_records)}. Choose the rows with --records, "
            f"or a column with --text-column. The columns are: {quoted(table.columns, 50)}.",
            option="records",
        )
    hint = "If those aren't the column names, give --header-row or --no-header." if table.header_row else ""
    misnamed = next((column for column in columns if column.name_strength), None)
    if misnamed is None:
        return _ask(table, "No column has a usual name for text", hint)
    if misnamed.holds_objects():
        cause = f"Column {misnamed.name!r} holds lists or objects, and there must be one text in each row"
    else:
        cause = f"Column {misnamed.name!r} holds numbers, times, links or JSON, not text"
    return _ask(table, cause, hint)


def _ask(table: Table, cause: str, hint: str) -> DeadpanError:
    message = f"{cause}. Choose with --text-column. The columns are: {quoted(table.columns, 50)}. {hint}"
    return DeadpanError(message.rstrip(), option="text_column")
