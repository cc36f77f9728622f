"""Finding the rows of a labelled sample in the scored file."""

from collections import defaultdict
from collections.abc import Sequence

from deadpan.corpora.corpus import text_key
from deadpan.corpora.labels import apply_sarcastic_label, find_label_column, parse_labels
from deadpan.errors import DeadpanError
from deadpan.sampling import DRAWN, FOR_TRAINING, SOURCE_ROW
from deadpan.tables.columns import same_name
from deadpan.tables.numbers import to_number
from deadpan.tables.reading import open_table
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import Batch, ReadOptions
from deadpan.tables.values import to_text
from deadpan.text.folding import folded

_MOST_UNMATCHED = 0.1


class LabelledSample:
    """Rows are matched by their words, which survive a spreadsheet and a re-sort. Row numbers only break ties."""

    def __init__(self, path: str, reading: ReadOptions, text_names: Sequence[str], label_column: str | None) -> None:
        self._path = path
        self._labels: list[bool] = []
        self._source_rows: list[float | None] = []
        self._wanted: dict[str, list[int]] = defaultdict(list)
        self._places: dict[int, int | None] = {}
        self.unlabelled = 0
        with open_table(path, ReadOptions(encoding=reading.encoding)) as (table, _):
            columns = table.columns
            as_scored = all(any(same_name(name, column) for column in columns) for name in text_names)
            selection = TextSelection(columns, text_names if as_scored else (), None)
            label_index = find_label_column(columns, label_column)
            texts: list[str] = []
            cells: dict[str, list[object]] = {SOURCE_ROW: [], DRAWN: [], "label": []}
            for batch in table.batches:
                texts += selection.texts(batch)
                cells["label"] += batch.column(label_index)
                for name in (SOURCE_ROW, DRAWN):
                    cells[name] += _optional(batch, columns, name)
        if any(same_name(to_text(value), FOR_TRAINING) for value in cells[DRAWN]):
            raise DeadpanError(
                f"{path} holds rows that were drawn for training. They aren't random, so they would bias the "
                "estimate. Draw a sample with: deadpan sample --for estimating"
            )
        labels = parse_labels(apply_sarcastic_label(cells["label"], reading.sarcastic_label))
        for index, (text, label) in enumerate(zip(texts, labels, strict=True)):
            if label is None:
                self.unlabelled += 1
                continue
            self._wanted[text_key(folded(text))].append(len(self._labels))
            self._labels.append(label)
            self._source_rows.append(to_number(cells[SOURCE_ROW][index], SOURCE_ROW, index + 1))

    def look_at(self, text: str, row: int, place: int | None) -> None:
        """`place` is the row's index among those that the report counts, or None if it is left out."""
        if candidates := self._wanted.get(text_key(folded(text))):
            numbered = [index for index in candidates if self._source_rows[index] == row]
            for index in (numbered or [index for index in candidates if index not in self._places])[:1]:
                self._places[index] = place

    @property
    def unmatched(self) -> int:
        return len(self._labels) - len(self._places)

    def by_place(self) -> dict[int, bool]:
        if self.unmatched > _MOST_UNMATCHED * len(self._labels):
            raise DeadpanError(
                f"{self.unmatched:,} of the {len(self._labels):,} labelled texts in {self._path} aren't in the scored "
                "file. Give a sample of that same file, with its texts unchanged."
            )
        return {place: self._labels[index] for index, place in self._places.items() if place is not None}


def _optional(batch: Batch, columns: Sequence[str], name: str) -> list[object]:
    found = [index for index, column in enumerate(columns) if same_name(column, name)]
    return batch.column(found[0]) if found else [None] * len(batch)
