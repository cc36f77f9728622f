"""The few rows that a report quotes."""

import heapq
from collections.abc import Sequence
from typing import NamedTuple

from deadpan.corpora.corpus import text_key
from deadpan.insight.explanations import Highlight, marked_pieces

_MARGIN = 200  # characters shown around the highlights of a long text
_MOST_SHOWN = 900


class Example(NamedTuple):
    probability: float
    row: int
    text: str
    context: str
    literal: float
    intended: float
    rating: float
    flagged: bool


class Strongest:
    """The distinct texts of highest probability."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._kept: dict[str, Example] = {}
        self.floor = -1.0  # no row at or under it can enter

    def offer(self, example: Example) -> None:
        key = text_key(example.text)
        if key not in self._kept or example.probability > self._kept[key].probability:
            self._kept[key] = example
        if len(self._kept) > self._size:
            self._kept = {text_key(kept.text): kept for kept in self.examples()}
            self.floor = min(kept.probability for kept in self._kept.values())

    def examples(self) -> list[Example]:
        return heapq.nlargest(self._size, self._kept.values(), key=lambda kept: (kept.probability, -kept.row))


def excerpt(text: str, spans: Sequence[Highlight]) -> list[tuple[str, bool]]:
    """The text in pieces, each with whether it is highlighted. Of a long one, the part around the highlights."""
    start = max(spans[0].start - _MARGIN, 0) if spans and len(text) > _MOST_SHOWN else 0
    end = start + _MOST_SHOWN
    inside = [Highlight(span.start - start, span.end - start, span.weight) for span in spans if span.start < end]
    pieces = marked_pieces(text[start:end], inside)
    return [("…", False)] * (start > 0) + pieces + [("…", False)] * (end < len(text))
