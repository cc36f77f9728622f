"""Cutting normalised text into pieces that a model reads at once."""

import re
from math import ceil

from deadpan.text.normalise import normalise
from deadpan.text.rules import Span

PASSAGE_CHARACTERS = 400
CONTEXT_CHARACTERS = 240

SENTENCE_GAP = re.compile(r"(?<=[.!?]) |(?<=[.!?][\"')]) ")


def sentences(text: str) -> list[str]:
    return SENTENCE_GAP.split(text)


def passage_spans(text: str) -> list[Span]:
    """Passages of like length that cover the text, cut between sentences where possible, else between words."""
    spans = []
    start = 0
    while (left := len(text) - start) > PASSAGE_CHARACTERS:
        even = start + left // ceil(left / PASSAGE_CHARACTERS)
        earliest, latest = (start + even) // 2, start + PASSAGE_CHARACTERS
        gaps = [gap.start() for gap in SENTENCE_GAP.finditer(text, earliest, latest)]
        cut = min(gaps, key=lambda gap: abs(gap - even)) if gaps else text.rfind(" ", earliest, even)
        spans.append((start, cut if cut > 0 else even))
        start = cut + 1 if cut > 0 else even
    return [*spans, (start, len(text))]


def passages(text: str) -> list[str]:
    if len(text) <= PASSAGE_CHARACTERS:
        return [text]
    return [text[start:end] for start, end in passage_spans(text)]


def normalise_context(context: str) -> str:
    """The end of a context, which is what a reply most directly answers."""
    text = normalise(context.rstrip()[-10 * CONTEXT_CHARACTERS :]).text
    if len(text) <= CONTEXT_CHARACTERS:
        return text
    tail = text[-CONTEXT_CHARACTERS:]
    return tail.partition(" ")[2] or tail
