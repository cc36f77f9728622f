"""Why a text scored as it did, in terms of the text as it was given."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from deadpan.insight.cues import CONTEXT_CUE, TAG_CUE, named_cues
from deadpan.insight.occlusion import driving_words
from deadpan.models.model import Model
from deadpan.stats.odds import Floats
from deadpan.text.normalise import tag_spans
from deadpan.text.passages import passage_spans
from deadpan.text.passages import passages as passages_of
from deadpan.text.rules import Span
from deadpan.text.sentences import sentence_spans

_CHUNK_TEXTS = 200
_CLEAR_RISE = 0.5  # in log-odds
_DECIMALS = 3


class Highlight(NamedTuple):
    """`text[start:end]` raises the log-odds of sarcasm by `weight`."""

    start: int
    end: int
    weight: float


class Sentence(NamedTuple):
    """`text[start:end]` is sarcastic with this probability."""

    start: int
    end: int
    probability: float


class Explanation(NamedTuple):
    spans: tuple[Highlight, ...]
    cues: tuple[str, ...]
    passage: str
    sentences: tuple[Sentence, ...]


class TextToExplain(NamedTuple):
    original: str
    text: str  # normalised, as is the context
    context: str
    tag_weight: float | None  # what a label tag added to the log-odds, if one counted
    sentence_logits: list[Floats] | None = None  # for each passage, if scoring the text gave them


def explanations(model: Model, rows: Sequence[TextToExplain]) -> Iterator[Explanation]:
    """Needs nothing of a model but its scores, so it serves every kind."""
    for start in range(0, len(rows), _CHUNK_TEXTS):
        yield from _explain(model, rows[start : start + _CHUNK_TEXTS])


def _explain(model: Model, rows: Sequence[TextToExplain]) -> Iterator[Explanation]:
    log_odds = _sentence_log_odds(model, rows)
    sentences, top_spans = _placed_sentences(model, rows, log_odds)
    passages = [row.text[start:end] for row, (start, end) in zip(rows, top_spans, strict=True)]
    contexts = [row.context for row in rows]
    if model.scorer.reads_sentences:  # a passage then scores as its most sarcastic sentence does
        whole = np.array([max(scores.max() for scores in own) for own in log_odds])
    else:
        whole = model.log_odds(passages, contexts)

    cues = named_cues(passages, contexts)
    for named, own in zip(cues, model.scorer.reasons(passages), strict=True):
        named += own
    replies = [index for index, context in enumerate(contexts) if context]
    rises = whole[replies] - model.log_odds([passages[index] for index in replies], [""] * len(replies))
    for index, rise in zip(replies, rises, strict=True):
        if rise >= _CLEAR_RISE:
            cues[index].append(CONTEXT_CUE)

    words = driving_words(model.log_odds, passages, contexts, whole)
    for row, (offset, _), own_words, own_cues, own_sentences in zip(
        rows, top_spans, words, cues, sentences, strict=True
    ):
        highlights = [Highlight(offset + start, offset + end, fall) for (start, end), fall in own_words]
        yield _in_original(model, row, highlights, own_cues, own_sentences)


def _sentence_log_odds(model: Model, rows: Sequence[TextToExplain]) -> list[list[Floats]]:
    """For each text and each of its passages. The model is asked again only if it didn't give them at first."""
    logits = [row.sentence_logits for row in rows if row.sentence_logits]
    if not logits:
        split = [passages_of(row.text) for row in rows]
        pairs = [(passage, row.context) for row, own in zip(rows, split, strict=True) for passage in own]
        found = iter(model.scorer.sentence_logits(*zip(*pairs, strict=True)))
        logits = [[next(found) for _ in own] for own in split]
    return [list(map(model.manifest.calibration.log_odds, own)) for own in logits]


def _placed_sentences(
    model: Model, rows: Sequence[TextToExplain], log_odds: list[list[Floats]]
) -> tuple[list[list[Sentence]], list[Span]]:
    """The sentences of each normalised text, and the passage that holds its most sarcastic one."""
    sentences: list[list[Sentence]] = []
    top_spans = []
    for row, scores in zip(rows, log_odds, strict=True):
        own = passage_spans(row.text)
        top_spans.append(own[int(np.argmax([score.max() for score in scores]))])
        sentences.append([])
        for (offset, stop), score in zip(own, scores, strict=True):
            spans, probabilities = sentence_spans(row.text[offset:stop]), model.from_log_odds(score).tolist()
            for (start, end), probability in zip(spans, probabilities, strict=True):
                sentences[-1].append(Sentence(offset + start, offset + end, probability))
    return sentences, top_spans


def _in_original(
    model: Model, row: TextToExplain, highlights: list[Highlight], cues: list[str], sentences: list[Sentence]
) -> Explanation:
    """Moves every position from the normalised text to the text as it was given."""
    _, origins = model.pipeline.normalise_with_origins(row.original)

    def original(start: int, end: int) -> Span:
        return origins[start][0], origins[end - 1][1]

    highlights = [Highlight(*original(start, end), weight) for start, end, weight in highlights]
    if row.tag_weight is not None:
        highlights += [Highlight(*span, row.tag_weight) for span in tag_spans(row.original)]
        cues = [TAG_CUE, *cues]
    if len(sentences) == 1:  # with what normalising took off its ends, such as a user name or a label tag
        first, last = len(row.original) - len(row.original.lstrip()), len(row.original.rstrip())
        sentences = [Sentence(first, last, sentences[0].probability)]
    else:
        sentences = [Sentence(*original(start, end), probability) for start, end, probability in sentences]
    top = max(sentences, key=lambda sentence: sentence.probability)
    return Explanation(_apart(highlights), tuple(cues), row.original[top.start : top.end].strip(), tuple(sentences))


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
