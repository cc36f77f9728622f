"""A sheet whose blank labels a language model fills in."""

from collections.abc import Sequence

from deadpan.corpora.labels import apply_sarcastic_label, find_label_column, parse_labels
from deadpan.corpora.model_labels import MODEL_COLUMN, VERDICT_COLUMN, label_origin
from deadpan.errors import DeadpanError
from deadpan.llm.prompt import Answer, Question, question_about
from deadpan.tables.columns import same_name
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import Table
from deadpan.tables.values import is_blank

MAX_ROWS = 100_000

# A sheet's own spelling of one class, and the spelling of the other that goes with it.
_OPPOSITES: dict[object, object] = {"1": "0", "0": "1", "true": "false", "false": "true"}


class Sheet:
    """All of a table's rows, with the columns that mark a model's labels added if it lacks them."""

    def __init__(
        self, table: Table, selection: TextSelection, label_column: str | None, sarcastic_label: str | None
    ) -> None:
        self.columns = list(table.columns)
        self._label_index = find_label_column(self.columns, label_column)
        self._model_index = self._find_or_add(MODEL_COLUMN)
        self._verdict_index = self._find_or_add(VERDICT_COLUMN)
        self.rows: list[list[object]] = []
        self._texts: list[str] = []
        self._contexts: list[str] = []
        for batch in table.batches:
            self.rows += [[*row, *[None] * (len(self.columns) - len(row))] for row in batch.rows()]
            self._texts += selection.texts(batch)
            self._contexts += selection.contexts(batch) or [""] * len(batch)
            if len(self.rows) > MAX_ROWS:
                raise DeadpanError(
                    f"A sheet holds at most {MAX_ROWS:,} rows. Draw one with deadpan sample, "
                    "or use deadpan predict --second-opinion."
                )
        cells = [row[self._label_index] for row in self.rows]
        self._labels = parse_labels(apply_sarcastic_label(cells, sarcastic_label))
        self._spellings = _spellings(cells, self._labels, sarcastic_label)

    def _find_or_add(self, name: str) -> int:
        for index, column in enumerate(self.columns):
            if same_name(column, name):
                return index
        self.columns.append(name)
        return len(self.columns) - 1

    def open_questions(self, strip_quotes: bool) -> dict[int, Question]:
        """By row index, the texts that have no label."""
        unlabelled = [index for index, label in enumerate(self._labels) if label is None]
        questions = {
            index: question_about(self._texts[index], self._contexts[index], strip_quotes) for index in unlabelled
        }
        return {index: question for index, question in questions.items() if question.text.strip()}

    def fill(self, index: int, answer: Answer, model: str) -> None:
        """Without a verdict of sarcastic or sincere, the label stays blank and the row says why."""
        row = self.rows[index]
        row[self._label_index] = None if answer.label is None else self._spellings[answer.label]
        row[self._model_index], row[self._verdict_index] = model, answer.value
        self._labels[index] = answer.label

    def peoples_labels(self) -> set[tuple[str, bool]]:
        """Each text and label that no language model gave."""
        return {
            (text, label)
            for text, label, row in zip(self._texts, self._labels, self.rows, strict=True)
            if label is not None and not label_origin(label, row[self._model_index], row[self._verdict_index]).model
        }


def _spellings(
    cells: Sequence[object], labels: Sequence[bool | None], sarcastic_label: str | None
) -> dict[bool, object]:
    """How to write each class: as the sheet does already, so that its column keeps one type and two values."""
    found = {label: cell for cell, label in zip(cells, labels, strict=True) if label is not None and not is_blank(cell)}
    spellings: dict[bool, object] = {True: sarcastic_label or "yes", False: "no"}
    for label, cell in found.items():
        if isinstance(cell, int | float):  # which covers True and False
            spellings[not label] = type(cell)(not label)
        elif not sarcastic_label:
            spellings[not label] = _OPPOSITES.get(str(cell).lower(), spellings[not label])
    return spellings | found
