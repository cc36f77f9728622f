"""Cutting a normalised passage into the sentences that a model scores."""

import re
from itertools import accumulate

from deadpan.text.passages import SENTENCE_GAP
from deadpan.text.rules import Span

_LETTER = re.compile(r"[^\W\d_]")
_ABBREVIATION = re.compile(r"\b(?:mr|mrs|ms|dr|st|vs|approx|e\.g|i\.e)\.\Z", re.IGNORECASE)
_LONGEST_ABBREVIATION = 8


def split_sentences(passage: str) -> list[str]:
    """Joined by spaces, they give the passage back. A piece with no letter, such as an emoji, joins its neighbour."""
    first, *pieces = SENTENCE_GAP.split(passage)
    sentences = [first]
    for piece in pieces:
        last = sentences[-1]
        if _LETTER.search(piece) and _LETTER.search(last) and not _ABBREVIATION.search(last[-_LONGEST_ABBREVIATION:]):
            sentences.append(piece)
        else:
            sentences[-1] = f"{last} {piece}"
    return sentences


def sentence_spans(passage: str) -> list[Span]:
    """Where each of `split_sentences(passage)` starts and ends."""
    lengths = list(map(len, split_sentences(passage)))
    starts = accumulate((length + 1 for length in lengths), initial=0)
    return [(start, start + length) for start, length in zip(starts, lengths, strict=False)]
