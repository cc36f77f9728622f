"""Taking texts and contexts out of a table's rows."""

from collections.abc import Sequence
from math import isnan

from deadpan.errors import DeadpanError
from deadpan.tables.columns import find_column
from deadpan.tables.table import Batch, Table
from deadpan.tables.text_column import guess_text_column
from deadpan.tables.values import to_text


def select_texts(table: Table, text_columns: Sequence[str], context_column: str | None) -> "TextSelection":
    """With no `text_columns`, the text column is guessed from the table's names and first rows."""
    return TextSelection(table.columns, text_columns or [guess_text_column(table, context_column)], context_column)


class TextSelection:
    """The columns of text and context. Where the table is at hand, `select_texts` makes a better guess."""

    def __init__(self, columns: Sequence[str], text_columns: Sequence[str], context_column: str | None) -> None:
        self._columns = columns
        names = text_columns or [guess_text_column(Table(list(columns)), context_column)]
        self.text_indices = [find_column(columns, name, "--text-column") for name in names]
        self.context_index = find_column(columns, context_column, "--context-column") if context_column else None
        self.text_names = [columns[index] for index in self.text_indices]
        self.context_name = None if self.context_index is None else columns[self.context_index]

    def texts(self, batch: Batch) -> list[str]:
        columns = [self._strings(batch.column(index), index) for index in self.text_indices]
        if len(columns) == 1:
            return columns[0]
        return ["\n".join(part for part in parts if part.strip()) for parts in zip(*columns, strict=True)]

    def contexts(self, batch: Batch) -> list[str] | None:
        """A list is a thread, of which the last turn is the context."""
        if self.context_index is None:
            return None
        values = batch.column(self.context_index)
        last_turns = [(value[-1] if value else None) if isinstance(value, list) else value for value in values]
        return self._strings(last_turns, self.context_index)

    def _strings(self, values: list[object], index: int) -> list[str]:
        return [value if type(value) is str else self._string(value, index) for value in values]

    def _string(self, value: object, index: int) -> str:
        if isinstance(value, dict | list | bytes):
            held = "bytes" if isinstance(value, bytes) else "lists or objects"
            raise DeadpanError(
                f"Column {self._columns[index]!r} holds {held}, not text. Export the file with one text in each row.",
                option="text_column",
            )
        return "" if isinstance(value, float) and isnan(value) else to_text(value)
