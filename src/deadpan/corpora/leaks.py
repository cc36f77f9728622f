"""Tokens and columns that give a label away. Nothing here knows any corpus."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from deadpan.corpora.files import LabelledFile
from deadpan.corpora.labels import parse_labels
from deadpan.errors import DeadpanError
from deadpan.insight.prevalence import wilson
from deadpan.stats.metrics import auroc
from deadpan.stats.odds import Floats, Labels
from deadpan.tables.numbers import to_number
from deadpan.text.normalise import normalise

_TOKEN = re.compile(r"[#/@]?\w+|[^\w\s]")
_MOST_ROWS = 50_000
_LEAST_SHARE_OF_CLASS = {"text": 0.02, "column": 0.25}
# Among the rows that hold a leak, the other class is this much rarer than usual, even at the far end of its 95%
# interval. In a balanced file, that is at most 7.5% of them.
_LEFT_OVER = 0.15
# Fewer rows are enough if the other class is almost absent, and chance is very unlikely to explain it.
_ALMOST_NONE = 0.06
_FALSE_ALARM_CHANCE = 0.001
_SORTING_AUROC = 0.95
_LEAST_FOR_ORDER = 20  # rows of each class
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


def _is_label_tag(token: str) -> bool:
    return token[0] in "#/" and normalise(f"Fine. {token}").tagged


def _gives_away(own: int, others: int, class_share: float, tokens: int) -> bool:
    """Whether a token that stands in `own` rows of a class, and in `others` of the other class, is a leak.

    `tokens` is how many were tried, since among thousands a few fall on one side by chance.
    """
    from scipy.special import bdtrc

    rows, usual = own + others, 1 - class_share
    if 1 - wilson(own / rows, rows).low <= _LEFT_OVER * usual:
        return True
    by_chance = bdtrc(own - 1, rows, class_share)  # of so many rows of the class, or more
    return bool(others / rows <= _ALMOST_NONE * usual and by_chance * tokens <= _FALSE_ALARM_CHANCE)


def _telling(documents: Iterable[set[str]], labels: Labels, column: str | None, least_share: float) -> list[Leak]:
    """The tokens that give a class away, commonest first."""
    counts: tuple[Counter[str], Counter[str]] = Counter(), Counter()
    for tokens, label in zip(documents, labels.tolist(), strict=True):
        counts[label].update(tokens)
    leaks = []
    for label in (False, True):
        size = int((labels == label).sum())
        least_rows, class_share = max(least_share * size, 5), size / len(labels)
        tried = sum(own >= least_rows for own in counts[label].values())
        for token, own in counts[label].items():
            others = counts[not label][token]
            # A tag such as #sarcasm is a known leak, so it needs no proof.
            is_tag = label and column is None and own / (own + others) > class_share and _is_label_tag(token)
            if is_tag or (own >= least_rows and _gives_away(own, others, class_share, tried)):
                leaks.append(Leak(column, token, label, own + others, own / (own + others), removed=is_tag))
    return sorted(leaks, key=lambda leak: (-leak.rows, leak.token))


def _tokens(text: str) -> set[str]:
    return set(_TOKEN.findall(text[:5000].lower() + " " + text[5000:][-200:].lower()))


def _as_numbers(name: str, cells: Sequence[str]) -> Floats | None:
    """NaN for an empty cell. None if the column holds anything but numbers."""
    try:
        numbers = np.array([to_number(cell, name, 0) for cell in cells], dtype=np.float64)
    except DeadpanError:
        return None
    return None if np.isnan(numbers).all() else numbers


def _order_leak(name: str, numbers: Floats, labels: Labels) -> Leak | None:
    filled = ~np.isnan(numbers)
    numbers, labels = numbers[filled], labels[filled]
    if min(labels.sum(), (~labels).sum()) < _LEAST_FOR_ORDER:
        return None
    area = auroc(labels, numbers)
    strength = max(area, 1 - area)
    return Leak(name, None, area > 0.5, len(labels), strength) if strength >= _SORTING_AUROC else None


def _column_leaks(name: str, cells: Sequence[str], labels: Labels) -> list[Leak]:
    """A column's strongest token for each class, or else its numeric order."""
    numbers = _as_numbers(name, cells)

    def tokens_of(cell: str) -> set[str]:
        if not cell.strip():
            return {_BLANK}
        # A number is one value. Split at its point, 0.93 would give the tokens "0", "." and "93".
        return {_FILLED, *(_tokens(cell) if numbers is None else [cell.strip()])}

    leaks = _telling(map(tokens_of, cells), labels, name, _LEAST_SHARE_OF_CLASS["column"])
    weakest_first = sorted(leaks, key=lambda leak: (leak.rows, len(str(leak.token))))
    strongest = list({leak.sarcastic: leak for leak in weakest_first}.values())
    if strongest or numbers is None:
        return strongest
    order = _order_leak(name, numbers, labels)
    return [order] if order else []


def find_leaks(file: LabelledFile) -> list[Leak]:
    """In the texts as they were given, and in every other column."""
    parsed = parse_labels(file.labels)
    rows = [row for row, label in enumerate(parsed) if label is not None and file.texts[row].strip()]
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS].tolist()
    labels = np.array([parsed[row] for row in rows], dtype=bool)
    if labels.all() or not labels.any():
        return []
    leaks = _telling((_tokens(file.texts[row]) for row in rows), labels, None, _LEAST_SHARE_OF_CLASS["text"])
    others = [(file.table.columns[index], cells) for index, cells in file.others.items()]
    if file.selection.context_name:
        others.append((file.selection.context_name, file.contexts))
    for name, cells in others:
        leaks += _column_leaks(name, [cells[row] for row in rows], labels)
    return leaks
