"""The few rows that a report quotes."""

import heapq
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from deadpan.insight.explanations import Highlight, marked_pieces

_MARGIN = 200  # characters shown around the highlights of a long text
_MOST_SHOWN = 600
_CANDIDATES = 200
_WORD = re.compile(r"[^\W\d_]+")
_PHRASE_WORDS = 5
_MOST_OVERLAP = 0.5  # the share of their words that two quoted texts may have in common


class Example(NamedTuple):
    place: int  # its index among the rows that the report counts
    row: int  # as a spreadsheet numbers it
    text: str
    context: str
    probability: float
    flagged: bool


def _words(text: str) -> frozenset[str]:
    """Without numbers, which are often all that differs between copies of a sentence."""
    return frozenset(_WORD.findall(text[:1000].lower()) or [text[:1000]])


class Shortlist:
    """The best-ranked rows of a stream, with only the best of any that have the same words."""

    def __init__(self) -> None:
        self._kept: dict[frozenset[str], tuple[float, Example]] = {}
        self.floor = -float("inf")  # no row ranked at or under it can enter

    def offer(self, rank: float, example: Example) -> None:
        key = _words(example.text)
        if key not in self._kept or rank > self._kept[key][0]:
            self._kept[key] = rank, example
        if len(self._kept) == 2 * _CANDIDATES:
            self._kept = dict(heapq.nlargest(_CANDIDATES, self._kept.items(), key=lambda item: item[1][0]))
            self.floor = min(rank for rank, _ in self._kept.values())

    def best_first(self) -> list[Example]:
        return [example for _, example in sorted(self._kept.values(), key=lambda kept: (-kept[0], kept[1].row))]


def _phrases(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(text[:1000].lower())
    return {tuple(words[start : start + _PHRASE_WORDS]) for start in range(len(words) - _PHRASE_WORDS + 1)}


def varied(examples: Iterable[Example], count: int) -> list[Example]:
    """The first `count` examples that repeat neither a long phrase nor most of the words of an earlier one."""
    chosen: dict[frozenset[str], Example] = {}
    phrases_used: set[tuple[str, ...]] = set()
    for example in examples:
        if len(chosen) == count:
            break
        words, phrases = _words(example.text), _phrases(example.text)
        repeats_words = any(len(words & other) >= _MOST_OVERLAP * len(words | other) for other in chosen)
        if not repeats_words and phrases_used.isdisjoint(phrases):
            chosen[words] = example
            phrases_used |= phrases
    return list(chosen.values())


def excerpt(text: str, spans: Sequence[Highlight]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is highlighted. Of a long one, the part around the highlights."""
    start = max(spans[0].start - _MARGIN, 0) if spans and len(text) > _MOST_SHOWN else 0
    end = start + _MOST_SHOWN
    inside = [Highlight(span.start - start, span.end - start, span.weight) for span in spans if span.start < end]
    pieces = marked_pieces(text[start:end], inside)
    return [("…", False)] * (start > 0) + pieces + [("…", False)] * (end < len(text))
