"""Šandor and Bagić Babac's description of a corpus, class by class. This needs the `papers` extra."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from deadpan.corpora.corpus import prepare_labelled
from deadpan.corpora.files import LabelledFile
from deadpan.features.papers import sandor
from deadpan.stats.odds import Floats
from deadpan.tables.columns import same_name
from deadpan.tables.numbers import to_number

_BINS = 20
_SCORE_RANGE = (-10, 30)

Histogram = list[tuple[float, float]]  # each bin's middle, and its share of the rows


@dataclass(frozen=True)
class ClassProfile:
    rows: int
    frequent_words: list[tuple[str, int]]
    word_counts: dict[str, float]  # the mean number of positive, negative and neutral words
    polarity: Histogram  # zeros left out
    polarity_difference: Histogram
    subreddits: list[tuple[str, int]]
    scores: Histogram
    total_score: float
    best_scored: list[tuple[float, str]]


def _histogram(values: Floats, limits: tuple[float, float], bins: int = _BINS) -> Histogram:
    if not len(values):
        return []
    counts, edges = np.histogram(values, bins, limits)
    return list(zip(((edges[:-1] + edges[1:]) / 2).tolist(), (counts / len(values)).tolist(), strict=True))


def profiles(file: LabelledFile) -> dict[str, ClassProfile]:
    """Scores and subreddits are described where the file has such columns."""
    prepared, labels = prepare_labelled(file.texts, file.labels, file.contexts)

    def optional(name: str) -> list[str]:
        present = any(same_name(column, name) for column in file.table.columns)
        cells = file.column(name, "the analysis") if present else [""] * len(file.texts)
        return [cells[position] for position in prepared.positions]

    def numeric(name: str) -> Floats:
        rows = zip(optional(name), prepared.positions, strict=True)
        return np.array([to_number(cell, name, position + 1) for cell, position in rows], dtype=np.float64)

    numbers = dict(zip(sandor.TEXT_NAMES, sandor.numbers(prepared.texts, prepared.contexts, None).T, strict=True))
    scores, subreddits = numeric("ups") - numeric("downs"), optional("subreddit")
    replies = np.array(list(map(bool, prepared.contexts)))

    def profile(chosen: np.typing.NDArray[np.bool_]) -> ClassProfile:
        rows, scored = np.flatnonzero(chosen), np.flatnonzero(chosen & ~np.isnan(scores))
        low, high = _SCORE_RANGE
        return ClassProfile(
            len(rows),
            Counter(word for row in rows for word in sandor.all_words(prepared.texts[row])).most_common(15),
            {kind: float(numbers[kind][rows].mean()) for kind in ("positive", "negative", "neutral")},
            _histogram(numbers["polarity"][chosen & (numbers["polarity"] != 0)], (-1, 1)),
            _histogram(numbers["polarity_difference"][chosen & replies], (0, 2)),
            Counter(filter(None, (subreddits[row] for row in rows))).most_common(5),
            _histogram(scores[scored], (low - 0.5, high + 0.5), high - low + 1),
            float(scores[scored].sum()),
            [(float(scores[row]), prepared.texts[row]) for row in scored[np.argsort(-scores[scored])[:3]]],
        )

    return {name: profile(chosen) for name, chosen in (("Sarcastic", labels), ("Sincere", ~labels)) if chosen.any()}
