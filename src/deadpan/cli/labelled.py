"""Reading labelled rows, and saying what was read."""

from deadpan.cli.console import tell, tell_columns, tell_empty_rows
from deadpan.corpora.files import LabelledFile, read_labelled
from deadpan.corpora.model_labels import describe_origins, label_origins
from deadpan.errors import counted
from deadpan.tables.table import ReadOptions
from deadpan.text.inputs import own_words


def open_labelled(
    path: str, reading: ReadOptions, context_column: str | None, label_column: str | None, strip_quotes: bool
) -> LabelledFile:
    file = read_labelled(path, reading, context_column, label_column)
    if strip_quotes:
        file.texts = own_words(file.texts)
    tell_columns(file.table, file.selection)
    tell(f"Labels from column {file.label_name!r}.")
    model_labels = describe_origins(label_origins(file))
    if model_labels:
        tell(f"{model_labels}.")
    tell_empty_rows(file.table)
    return file


def tell_skipped(rows: int) -> None:
    if rows:
        tell(f"Skipped {counted(rows, 'row')} with no label, or with a text that is blank or too long.")
