"""Tokens and columns that give a label away. Nothing here knows any corpus."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from deadpan.corpora.files import LabelledFile
from deadpan.corpora.labels import parse_labels
from deadpan.insight.prevalence import wilson
from deadpan.stats.metrics import auroc
from deadpan.stats.odds import Labels
from deadpan.text.normalise import normalise

_TOKEN = re.compile(r"[#/@]?\w+|[^\w\s]")
_MOST_ROWS = 50_000
_LEAST_SHARE_OF_CLASS = {"text": 0.02, "column": 0.25}
# A leak leaves at most this part of the other class's share, even at the far end of its 95% interval.
_LEFT_OVER = 0.15
_SORTING_AUROC = 0.95
_FILLED, _BLANK = "(any value)", "(blank)"


class Leak(NamedTuple):
    column: str | None  # None is the text
    token: str | None  # None is the column's numeric order
    sarcastic: bool  # the class that it points to
    rows: int
    purity: float  # the share of those rows that is of that class; for an order, its AUROC
    removed: bool = False  # whether training removes it, as a label tag

    def __str__(self) -> str:
        label = "sarcastic" if self.sarcastic else "not sarcastic"
        place = "the text" if self.column is None else f"column {self.column!r}"
        if self.token is None:
            return f"higher numbers in {place} mean {label} (AUROC {self.purity:.2f})"
        found = f"{self.token!r} in {place}: {self.purity:.1%} of its {self.rows:,} rows are {label}"
        return found + " (training removes it)" * self.removed


def _telling(documents: Iterable[set[str]], labels: Labels, column: str | None, least_share: float) -> list[Leak]:
    counts: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for tokens, label in zip(documents, labels.tolist(), strict=True):
        counts[label].update(tokens)
    leaks = []
    for label in (False, True):
        size = int((labels == label).sum())
        for token, own in counts[label].items():
            if own >= max(least_share * size, 5):
                rows = own + counts[not label][token]
                if 1 - wilson(own / rows, rows).low <= _LEFT_OVER * (1 - size / len(labels)):
                    leaks.append(Leak(column, token, label, rows, own / rows))
    return sorted(leaks, key=lambda leak: (-leak.rows, leak.token))


def _tokens(text: str) -> set[str]:
    return set(_TOKEN.findall(text[:5000].lower() + " " + text[5000:][-200:].lower()))


def _column_leaks(name: str, cells: Sequence[str], labels: Labels) -> Iterator[Leak]:
    documents = (_tokens(cell) | {_FILLED} if cell.strip() else {_BLANK} for cell in cells)
    if leaks := _telling(documents, labels, name, _LEAST_SHARE_OF_CLASS["column"]):
        strongest = {leak.sarcastic: leak for leak in sorted(leaks, key=lambda leak: (leak.rows, len(str(leak.token))))}
        yield from strongest.values()
        return
    try:
        area = auroc(labels, np.array(cells, dtype=np.float64))
    except ValueError:
        return
    if max(area, 1 - area) >= _SORTING_AUROC and min(labels.sum(), (~labels).sum()) >= 20:
        yield Leak(name, None, area > 0.5, len(cells), max(area, 1 - area))


def find_leaks(file: LabelledFile) -> list[Leak]:
    """In the texts as they were given, and in every other column."""
    parsed = parse_labels(file.labels)
    rows = [row for row, label in enumerate(parsed) if label is not None and file.texts[row].strip()]
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS].tolist()
    labels = np.array([parsed[row] for row in rows], dtype=bool)
    if labels.all() or not labels.any():
        return []
    in_text = _telling((_tokens(file.texts[row]) for row in rows), labels, None, _LEAST_SHARE_OF_CLASS["text"])
    leaks = [leak._replace(removed=normalise(f"Fine. {leak.token}").tagged) for leak in in_text]
    others = [(file.table.columns[index], cells) for index, cells in file.others.items()]
    for name, cells in [*others, *([(context, file.contexts)] if (context := file.selection.context_name) else [])]:
        leaks += _column_leaks(name, [cells[row] for row in rows], labels)
    return leaks
