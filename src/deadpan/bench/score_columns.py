"""Scores and verdicts that a labelled file already holds, from any system."""

from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

import numpy as np

from deadpan.corpora.labels import apply_sarcastic_label, find_label_column, parse_labels, require_both_classes
from deadpan.corpora.layouts import open_corpus, usual_label
from deadpan.errors import DeadpanError
from deadpan.llm.prompt import Answer
from deadpan.scoring.columns import PROBABILITY
from deadpan.scoring.record import read_record
from deadpan.stats.odds import Floats, Labels
from deadpan.tables.columns import find_column, same_name
from deadpan.tables.numbers import is_empty_cell, to_number
from deadpan.tables.table import ReadOptions
from deadpan.tables.values import to_text

_UNDECIDED = {answer.value for answer in Answer if answer.label is None}


class ScoreColumn(NamedTuple):
    name: str
    scores: Floats  # higher is more sarcastic; verdicts are 1 and 0
    threshold: float
    holds_verdicts: bool

    @property
    def holds_probabilities(self) -> bool:
        return not self.holds_verdicts and _are_shares(self.scores)


class ScoredRows(NamedTuple):
    """The rows that have a label and a score in every column, so that the columns can be compared."""

    label_name: str
    labels: Labels
    columns: list[ScoreColumn]
    skipped: int


def read_score_columns(
    path: str, reading: ReadOptions, label_column: str | None, requests: Sequence[str], threshold: float | None
) -> ScoredRows:
    """Each request is a column's name, or NAME=THRESHOLD. `threshold` serves those that have none. No text is read."""
    with open_corpus(path, reading) as table:
        label_index = find_label_column(table.columns, label_column or usual_label(table.columns))
        thresholds = dict(_parse_request(request, table.columns, threshold) for request in requests)
        if label_index in thresholds or len(thresholds) < len(requests):
            raise DeadpanError("Name each --scores-column once, and not the column of labels.", option="scores_column")
        cells: dict[int, list[object]] = {index: [] for index in (label_index, *thresholds)}
        for batch in table.batches:
            for index, own in cells.items():
                own += batch.column(index)
    labels = _as_numbers(parse_labels(apply_sarcastic_label(cells[label_index], reading.sarcastic_label)))
    label_values = dict(zip(map(to_text, cells[label_index]), labels.tolist(), strict=True))
    columns = [
        _read_column(path, table.columns[index], cells[index], own_threshold, label_values)
        for index, own_threshold in thresholds.items()
    ]
    complete = ~np.isnan([labels, *(column.scores for column in columns)]).any(axis=0)
    if not complete.any():
        raise DeadpanError("No row has both a label and a value in each --scores-column.", option="scores_column")
    require_both_classes(labels[complete] == 1, "Evaluation")
    kept = [column._replace(scores=column.scores[complete]) for column in columns]
    return ScoredRows(table.columns[label_index], labels[complete] == 1, kept, int((~complete).sum()))


def _parse_request(request: str, columns: Sequence[str], threshold: float | None) -> tuple[int, float | None]:
    name = request
    if "=" in request and not any(same_name(request, column) for column in columns):
        name, _, number = request.rpartition("=")
        try:
            threshold = float(number)
        except ValueError:
            name = request
    if threshold is not None and not isfinite(threshold):
        raise DeadpanError(f"The threshold for {name!r} must be a number, not {threshold}.", option="threshold")
    return find_column(columns, name, "--scores-column"), threshold


def _as_numbers(values: Sequence[float | None]) -> Floats:
    """NaN stands for None."""
    return np.array(values, dtype=np.float64)


def _are_shares(scores: Floats) -> bool:
    return not ((scores < 0) | (scores > 1)).any()


def _read_verdicts(cells: list[object], label_values: dict[str, float]) -> Floats | None:
    """None unless every cell is a verdict, spelled as the file's labels are or in any usual way."""
    texts = ["" if is_empty_cell(cell) or to_text(cell) in _UNDECIDED else to_text(cell) for cell in cells]
    if all(text in label_values for text in texts if text):
        return _as_numbers([label_values.get(text) for text in texts])
    try:
        return _as_numbers(parse_labels(texts))
    except DeadpanError:
        return None


def _read_column(
    path: str, name: str, cells: list[object], threshold: float | None, label_values: dict[str, float]
) -> ScoreColumn:
    verdicts = _read_verdicts(cells, label_values)
    if verdicts is not None:
        return ScoreColumn(name, verdicts, 0.5, holds_verdicts=True)
    scores = _as_numbers([to_number(cell, name, row) for row, cell in enumerate(cells, 1)])
    if threshold is None:
        threshold = _usual_threshold(path, name, scores)
    return ScoreColumn(name, scores, threshold, holds_verdicts=False)


def _usual_threshold(path: str, name: str, scores: Floats) -> float:
    """For Deadpan's own column, the one in the file's record. For other probabilities, a half."""
    if not _are_shares(scores):
        raise DeadpanError(
            f"Column {name!r} runs from {np.nanmin(scores):g} to {np.nanmax(scores):g}, so it holds no probabilities. "
            "Say from which score up a row is sarcastic, with --threshold or --scores-column NAME=THRESHOLD.",
            option="threshold",
        )
    record = read_record(path)
    return record.threshold if record and same_name(name, record.prefix + PROBABILITY) else 0.5
