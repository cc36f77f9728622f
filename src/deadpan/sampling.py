"""Choosing rows for people to label, and writing them as a sheet to fill in."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from math import nan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deadpan.atomic import check_writable
from deadpan.corpora.corpus import text_key
from deadpan.corpora.files import LabelledFile
from deadpan.corpora.model_labels import optional_column
from deadpan.detector import Detector
from deadpan.errors import DeadpanError
from deadpan.insight.language import is_foreign
from deadpan.stats.importance import draw_by_score
from deadpan.stats.reservoir import Reservoir
from deadpan.tables.columns import same_name
from deadpan.tables.formats import STANDARD_STREAM, choose_format
from deadpan.tables.numbers import to_number
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import Extended, Output, Row, Table
from deadpan.tables.writing import write_table
from deadpan.text import MAX_CHARACTERS
from deadpan.text.inputs import own_words

SOURCE_ROW, DRAWN, WEIGHT = "source_row", "drawn", "weight"
AT_RANDOM, FOR_TRAINING = "at random", "for training"
MAX_SIZE = 5000
POOL_SIZE = 20_000  # random rows that are scored, to pick from for training

_CONTEXT = "context"


class Drawn(NamedTuple):
    row: int
    text: str
    context: str
    words: str  # the text as it is scored
    weight: float = 1.0  # how many rows of the pool it stands for


def draw_at_random(
    table: Table, selection: TextSelection, size: int, seed: int, strip_quotes: bool, progress: Callable[[int], None]
) -> list[Drawn]:
    """From the rows that a report counts, in random order, so that any first part is a random sample too."""
    reservoir: Reservoir[Drawn] = Reservoir(size, seed)
    rows = 0

    def candidate(index: int) -> Drawn | None:
        [words] = own_words([texts[index]]) if strip_quotes else [texts[index]]
        if len(words) > MAX_CHARACTERS or not words.strip() or is_foreign(words):
            return None
        return Drawn(rows + index + 1, texts[index], contexts[index], words)

    for batch in table.batches:
        texts, contexts = selection.texts(batch), selection.contexts(batch) or [""] * len(batch)
        reservoir.offer(len(batch), candidate)
        rows += len(batch)
        progress(rows)
    drawn = reservoir.items()
    if not drawn:
        raise DeadpanError(f"None of the {rows:,} rows holds English text. Check --text-column.")
    return drawn


def pick_for_training(detector: Detector, pool: list[Drawn], size: int, seed: int) -> list[Drawn]:
    """Distinct texts from a random pool, mostly likely sarcasm and near misses, each with its sampling weight."""
    copies = Counter(text_key(drawn.words) for drawn in pool)
    distinct = {text_key(drawn.words): drawn for drawn in pool}
    texts, contexts = [drawn.words for drawn in distinct.values()], [drawn.context for drawn in distinct.values()]
    probabilities = np.array([prediction.probability for prediction in detector.predict(texts, contexts)])
    picked, chances = draw_by_score(probabilities, detector.threshold, size, np.random.default_rng(seed))
    keys = [*distinct]
    return [
        distinct[keys[index]]._replace(weight=round(copies[keys[index]] / chance, 2))
        for index, chance in zip(picked.tolist(), chances.tolist(), strict=True)
    ]


def sampling_weights(file: LabelledFile) -> list[float]:
    """For each row of a sheet that was drawn for training. Empty for any other file.

    They are NaN if a weight is missing, as in the sheets of earlier versions. The rows of a random sample that was
    pasted in get the mean weight of the others, so that each part counts by its number of rows.
    """
    by_score = np.array([same_name(how, FOR_TRAINING) for how in optional_column(file, DRAWN)], dtype=bool)
    if not by_score.any():
        return []
    cells = optional_column(file, WEIGHT) or [""] * len(by_score)
    weights = np.array([to_number(cell, WEIGHT, row) for row, cell in enumerate(cells, 1)], dtype=np.float64)
    if not (weights[by_score] > 0).all():
        return [nan] * len(weights)
    return np.where(by_score, weights, weights[by_score].mean()).tolist()


def checked_sheet_format(target: str, stated: str | None) -> str:
    """The format in which a sheet can be written to `target`."""
    format = choose_format(target, stated or ("csv" if target == STANDARD_STREAM else None), "--output-format")
    if format == "txt":
        raise DeadpanError("A sheet needs column names, which .txt lacks. Write .xlsx or .csv.")
    if target != STANDARD_STREAM:
        check_writable(Path(target))
    return format


def own_context_column(columns: Sequence[str]) -> str | None:
    """The column of contexts, if this is a sheet that `write_sheet` gave one."""
    return _CONTEXT if {SOURCE_ROW, DRAWN, _CONTEXT} <= set(columns) else None


def write_sheet(path: str, format: str, drawn: list[Drawn], how: str, with_context: bool) -> None:
    """It shows no scores, which would sway the labels."""
    columns: dict[str, list[object]] = {SOURCE_ROW: [row.row for row in drawn], DRAWN: [how] * len(drawn)}
    if how == FOR_TRAINING:
        columns[WEIGHT] = [row.weight for row in drawn]
    if with_context:
        columns[_CONTEXT] = [row.context for row in drawn]
    columns |= {"text": [row.text for row in drawn], "label": [None] * len(drawn)}
    write_rows(path, format, list(columns), zip(*columns.values(), strict=True))


def write_rows(path: str, format: str, columns: list[str], rows: Iterable[Row]) -> None:
    """A sheet is made to be opened in a spreadsheet, so formulas are always escaped."""
    table = Table(columns).fill(rows)
    write_table(path, format, Output(table, [], (Extended(batch, []) for batch in table.batches)), True)
