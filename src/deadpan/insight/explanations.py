"""Why a text scored as it did, in terms of the text as it was given."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from deadpan.insight.cues import CONTEXT_CUE, TAG_CUE, named_cues
from deadpan.insight.occlusion import Logits, Weighted, driving_words
from deadpan.text.normalise import normalise_with_origins, tag_spans
from deadpan.text.passages import passage_spans
from deadpan.text.rules import Span

_CHUNK_TEXTS = 200
_CLEAR_RISE = 0.5  # in log-odds
_DECIMALS = 3


class Highlight(NamedTuple):
    """`text[start:end]` raises the log-odds of sarcasm by `weight`."""

    start: int
    end: int
    weight: float


class Explanation(NamedTuple):
    spans: tuple[Highlight, ...]
    cues: tuple[str, ...]
    passage: str


class Scored(NamedTuple):
    original: str
    text: str  # normalised, as is the context
    context: str
    tag_weight: float | None  # what a label tag added to the log-odds, if one counted


Reasons = Callable[[Sequence[str]], list[list[str]]]  # what a model itself says of each passage


def explanations(logits: Logits, rows: Sequence[Scored], reasons: Reasons | None = None) -> Iterator[Explanation]:
    """Needs nothing of a model but its logits, so it serves every kind."""
    for start in range(0, len(rows), _CHUNK_TEXTS):
        yield from _explain(logits, rows[start : start + _CHUNK_TEXTS], reasons)


def _explain(logits: Logits, rows: Sequence[Scored], reasons: Reasons | None) -> Iterator[Explanation]:
    cuts = [passage_spans(row.text) for row in rows]
    pairs = [(row.text[start:end], row.context) for row, own in zip(rows, cuts, strict=True) for start, end in own]
    scores = np.split(logits(*zip(*pairs, strict=True)), np.cumsum(list(map(len, cuts)))[:-1])
    best = [own[int(score.argmax())] for own, score in zip(cuts, scores, strict=True)]
    whole = np.array([score.max() for score in scores])
    passages = [row.text[start:end] for row, (start, end) in zip(rows, best, strict=True)]
    contexts = [row.context for row in rows]

    cues = named_cues(passages, contexts)
    for named, own in zip(cues, reasons(passages) if reasons else (), strict=False):
        named += own
    replies = [index for index, context in enumerate(contexts) if context]
    rises = whole[replies] - logits([passages[index] for index in replies], [""] * len(replies))
    for index, rise in zip(replies, rises, strict=True):
        if rise >= _CLEAR_RISE:
            cues[index].append(CONTEXT_CUE)
    yield from map(_in_original, rows, best, driving_words(logits, passages, contexts, whole), cues)


def _in_original(row: Scored, passage: Span, words: list[Weighted], cues: list[str]) -> Explanation:
    _, origins = normalise_with_origins(row.original)

    def original(start: int, end: int) -> Span:
        return origins[passage[0] + start][0], origins[passage[0] + end - 1][1]

    spans = [Highlight(*original(*span), fall) for span, fall in words]
    if row.tag_weight is not None:
        spans += [Highlight(*span, row.tag_weight) for span in tag_spans(row.original)]
        cues = [TAG_CUE, *cues]
    start, end = (0, len(row.original)) if passage == (0, len(row.text)) else original(0, passage[1] - passage[0])
    return Explanation(_apart(spans), tuple(cues), row.original[start:end].strip())


def _apart(spans: list[Highlight]) -> tuple[Highlight, ...]:
    """In order and not overlapping, which they could where one character became several words."""
    kept: list[Highlight] = []
    for start, end, weight in sorted(spans):
        if kept and start < kept[-1].end:
            earlier = kept.pop()
            start, end, weight = earlier.start, max(end, earlier.end), max(weight, earlier.weight)
        kept.append(Highlight(start, end, round(weight, _DECIMALS)))
    return tuple(kept)


def marked_pieces(text: str, spans: Sequence[Highlight]) -> list[tuple[str, bool]]:
    """The whole text in pieces, each with whether it is highlighted."""
    pieces = []
    done = 0
    for start, end, _ in spans:
        pieces += [(text[done:start], False), (text[start:end], True)]
        done = end
    return [piece for piece in [*pieces, (text[done:], False)] if piece[0]]


def key_words(text: str, spans: Sequence[Highlight]) -> list[str]:
    """The highlighted words without the punctuation that clings to them, strongest first."""
    words = (" ".join(text[start:end].split()) for start, end, _ in sorted(spans, key=lambda span: -span.weight))
    return list(dict.fromkeys(word.strip('.,;:!?"“”()') or word for word in words))
