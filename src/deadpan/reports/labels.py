"""The labels that a report counts: from a sheet of sampled rows, or from a column of the scored file itself."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from deadpan.corpora.corpus import text_key
from deadpan.corpora.labels import apply_sarcastic_label, find_label_column, parse_labels
from deadpan.corpora.model_labels import MODEL_COLUMN, VERDICT_COLUMN, LabelOrigin, describe_origins, label_origin
from deadpan.errors import DeadpanError, counted
from deadpan.reports.shares import LEAST_LABELS, UNDECIDED
from deadpan.sampling import DRAWN, FOR_TRAINING, SOURCE_ROW
from deadpan.stats.odds import Floats
from deadpan.tables.columns import same_name
from deadpan.tables.numbers import to_number
from deadpan.tables.reading import open_table
from deadpan.tables.selection import select_texts
from deadpan.tables.table import Batch, ReadOptions
from deadpan.tables.values import to_text
from deadpan.text.folding import folded

_MOST_UNMATCHED = 0.1
_MOST_SKIPPED = 0.1
_FROM_A_PERSON = LabelOrigin("", undecided=False)
_OPENING_LETTERS = 8


class LabelledSample:
    """Rows are matched by their words, which survive a spreadsheet and a re-sort. Row numbers only break ties."""

    def __init__(self, path: str, reading: ReadOptions, text_names: Sequence[str], label_column: str | None) -> None:
        self._path = path
        with open_table(path, ReadOptions(encoding=reading.encoding)) as (table, _):
            columns = table.columns
            as_scored = all(any(same_name(name, column) for column in columns) for name in text_names)
            selection = select_texts(table, text_names if as_scored else (), None)
            label_index = find_label_column(columns, label_column)
            sheet = Batch([row for batch in table.batches for row in batch.rows()])
        if any(same_name(to_text(value), FOR_TRAINING) for value in _optional(sheet, columns, DRAWN)):
            raise DeadpanError(
                f"{path} holds rows that were drawn for training. They aren't random, so they would bias the "
                "estimate. Draw a sample with: deadpan sample --for estimating"
            )
        labels = parse_labels(apply_sarcastic_label(sheet.column(label_index), reading.sarcastic_label))
        self._origins = _origins(labels, sheet, columns)
        self._labels = _with_undecided(labels, self._origins)
        self._skipped = _skipped_rows(self._labels)
        _refuse_only_sarcasm(self._labels.count(True), self._labels.count(False), self._skipped, path)

        numbers = enumerate(_optional(sheet, columns, SOURCE_ROW), 1)
        self._source_rows = [to_number(value, SOURCE_ROW, row) for row, value in numbers]
        self._wanted: dict[str, list[int]] = defaultdict(list)  # the sheet's labelled rows, by their words
        for index, text in enumerate(selection.texts(sheet)):
            if self._labels[index] is not None:
                self._wanted[text_key(folded(text))].append(index)
        self._openings = {key[:_OPENING_LETTERS] for key in self._wanted}
        self._places: dict[int, int | None] = {}

    def add(self, batch: Batch, texts: Sequence[str], rows_before: int, places: Mapping[int, int]) -> None:
        """Look for the sheet's rows in a batch of the scored file. `places` has the batch's counted rows."""
        for position, text in enumerate(texts):
            # Most rows are ruled out by their first letters, which is far quicker than folding the whole text.
            opening = text_key(folded(text[:30]))
            has_letters = len(opening) > _OPENING_LETTERS and opening.isalnum()
            if has_letters and opening[:_OPENING_LETTERS] not in self._openings:
                continue
            candidates = self._wanted.get(text_key(folded(text)))
            if not candidates:
                continue
            numbered = [index for index in candidates if self._source_rows[index] == rows_before + position + 1]
            matching = numbered or [index for index in candidates if index not in self._places]
            if matching:
                self._places[matching[0]] = places.get(position)

    def finish(self, counted_rows: int) -> tuple[Floats, list[str]]:
        """1, 0, UNDECIDED or NaN for each counted row, and notes on the labels."""
        blank = self._labels.count(None)
        labelled = len(self._labels) - blank
        unmatched = labelled - len(self._places)
        if unmatched > _MOST_UNMATCHED * labelled:
            raise DeadpanError(
                f"{unmatched:,} of the {labelled:,} labelled texts in {self._path} aren't in the scored "
                "file. Give a sample of that same file, with its texts unchanged."
            )
        labels = np.full(counted_rows, np.nan)
        for index, place in self._places.items():
            if place is not None:
                labels[place] = self._labels[index]
        _refuse_too_few(labels)
        notes = _notes_on_origins(self._origins)
        if blank + unmatched:
            unused = counted(blank + unmatched, "row")
            notes.append(f"Left out of the sample, with no label or no matching text: {unused}.")
        if self._skipped > _MOST_SKIPPED * labelled:
            notes.append(
                f"The sheet skips {counted(self._skipped, 'row')} between labelled ones. "
                "If those differ from the rest, the estimate is biased."
            )
        return labels, notes


class LabelColumn:
    """A column of the scored file in which some or all rows have a label."""

    def __init__(self, columns: Sequence[str], name: str, sarcastic_label: str | None) -> None:
        self._columns = columns
        self._index = find_label_column(columns, name)
        self._sarcastic_label = sarcastic_label
        self._spellings: dict[str, None] = {}
        self._labels: list[Floats] = []
        self._origins: Counter[LabelOrigin] = Counter()

    def add(self, batch: Batch, texts: Sequence[str], rows_before: int, places: Mapping[int, int]) -> None:
        """`places` has the batch's counted rows."""
        cells = batch.column(self._index)
        if self._sarcastic_label is not None:
            # A third value is refused even if it stands in another batch.
            self._spellings |= dict.fromkeys(map(to_text, cells))
            apply_sarcastic_label(self._spellings, self._sarcastic_label)
        labels = parse_labels(apply_sarcastic_label(cells, self._sarcastic_label), rows_before)
        origins = _origins(labels, batch, self._columns)
        values = _with_undecided(labels, origins)
        self._labels.append(np.array([values[position] for position in places], dtype=np.float64))
        self._origins.update(origin for origin in origins if origin != _FROM_A_PERSON)

    def finish(self, counted_rows: int) -> tuple[Floats, list[str]]:
        """1, 0, UNDECIDED or NaN for each counted row, and notes on the labels."""
        labels = np.concatenate(self._labels)
        if np.isnan(labels).any():
            name = f"column {self._columns[self._index]!r}"
            _refuse_only_sarcasm(int((labels == 1).sum()), int((labels == 0).sum()), 0, name)
        _refuse_too_few(labels)
        return labels, _notes_on_origins(list(self._origins.elements()))


def _optional(batch: Batch, columns: Sequence[str], name: str) -> list[object]:
    found = [index for index, column in enumerate(columns) if same_name(column, name)]
    return batch.column(found[0]) if found else [None] * len(batch)


def _origins(labels: Sequence[bool | None], batch: Batch, columns: Sequence[str]) -> list[LabelOrigin]:
    cells = zip(labels, _optional(batch, columns, MODEL_COLUMN), _optional(batch, columns, VERDICT_COLUMN), strict=True)
    return [label_origin(label, model, verdict) if verdict else _FROM_A_PERSON for label, model, verdict in cells]


def _with_undecided(labels: Sequence[bool | None], origins: Sequence[LabelOrigin]) -> list[float | None]:
    return [UNDECIDED if origin.undecided else label for label, origin in zip(labels, origins, strict=True)]


def _notes_on_origins(origins: Sequence[LabelOrigin]) -> list[str]:
    described = describe_origins(origins)
    notes = [f"{described}. The interval doesn't allow for that model's errors."] if described else []
    undecided = sum(origin.undecided for origin in origins)
    if undecided:
        notes.append(
            f"The language model left {counted(undecided, 'row')} undecided. Each counts as half sarcastic, and the "
            "interval covers all of them being either. Label them to narrow it."
        )
    return notes


def _skipped_rows(labels: Sequence[float | None]) -> int:
    """The blanks above the last label. Those below it are only work that wasn't reached."""
    last = max((index for index, label in enumerate(labels) if label is not None), default=0)
    return labels[:last].count(None)


def _refuse_only_sarcasm(sarcastic: int, sincere: int, skipped: int, source: str) -> None:
    """Marking the sarcastic rows and passing over the others would give a share near 100%."""
    if sarcastic and (not sincere or sincere < sarcastic < skipped):
        raise DeadpanError(
            f"In {source}, {'almost ' * bool(sincere)}only sarcastic rows are marked ({sarcastic:,} of "
            f"{counted(sarcastic + sincere, 'label')}). A blank counts as unread, not as sincere, so the estimate "
            'would be far too high. Put "no" beside every row that you read and found sincere.',
            option="labels",
        )


def _refuse_too_few(labels: Floats) -> None:
    count = int(np.isin(labels, (0, 1)).sum())
    if count < LEAST_LABELS:
        raise DeadpanError(
            f"Only {count} counted rows have a label. An estimate needs {LEAST_LABELS}, and 200 are better.", "labels"
        )
