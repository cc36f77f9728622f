"""Reading labelled rows from a user's file."""

from dataclasses import dataclass

from deadpan.corpora.labels import find_label_column
from deadpan.tables.reading import open_table
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import ReadOptions, Table


@dataclass
class LabelledFile:
    table: Table
    selection: TextSelection
    label_name: str
    texts: list[str]
    contexts: list[str]
    labels: list[object]


def read_labelled(
    path: str, options: ReadOptions, context_column: str | None, label_column: str | None
) -> LabelledFile:
    with open_table(path, options) as (table, _):
        selection = TextSelection(table.columns, options.text_columns, context_column)
        label_index = find_label_column(table.columns, label_column)
        file = LabelledFile(table, selection, table.columns[label_index], [], [], [])
        for batch in table.batches:
            file.texts += selection.texts(batch)
            file.contexts += selection.contexts(batch) or [""] * len(batch)
            file.labels += batch.column(label_index)
    return file
