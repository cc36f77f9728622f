"""Longer training texts, made by putting plain sentences around short ones."""

import math
from collections.abc import Sequence

import numpy as np

from deadpan.corpora.corpus import Annotation, Corpus
from deadpan.errors import DeadpanError
from deadpan.text.sentences import split_sentences

_SENTENCE_CHARACTERS = range(8, 160)
_MOST_PADDING = 2  # sentences on each side
_CLEAR_SENTIMENT = 0.5


def _sentences(texts: Sequence[str]) -> list[str]:
    return [sentence for text in texts for sentence in split_sentences(text) if len(sentence) in _SENTENCE_CHARACTERS]


def _closed(text: str) -> str:
    return text if text.endswith((".", "!", "?")) else f"{text}."


class Padder:
    """Puts plain sentences around texts of both classes alike, so that length says nothing of the label.

    Praise gets sentences from praise, and other text gets them from complaints. Praise beside a complaint could read
    as sarcasm, and its label would then be wrong.
    """

    def __init__(self, corpora: Sequence[Corpus]) -> None:
        sincere = [
            (text, annotation.sentiment)
            for corpus in corpora
            for text, annotation in zip(corpus.texts, corpus.annotations, strict=True)
            if annotation.share == 0
        ]
        self._praise = _sentences([text for text, sentiment in sincere if sentiment > _CLEAR_SENTIMENT])
        self._complaints = _sentences([text for text, sentiment in sincere if sentiment < -_CLEAR_SENTIMENT])

    def _padded(self, text: str, annotation: Annotation, rng: np.random.Generator) -> tuple[str, Annotation]:
        pool = self._praise if annotation.sentiment > _CLEAR_SENTIMENT else self._complaints
        in_front = rng.integers(_MOST_PADDING + 1)
        behind = rng.integers(0 if in_front else 1, _MOST_PADDING + 1)
        drawn = [_closed(pool[index]) for index in rng.integers(len(pool), size=in_front + behind)]
        offset = sum(len(sentence) + 1 for sentence in drawn[:in_front])
        spans = annotation.spans or (((0, len(text)),) if annotation.share else ())
        moved = Annotation(
            annotation.share,
            annotation.sentiment if abs(annotation.sentiment) > _CLEAR_SENTIMENT else math.nan,
            tuple((start + offset, end + offset) for start, end in spans),
        )
        return " ".join([*drawn[:in_front], _closed(text) if behind else text, *drawn[in_front:]]), moved

    def with_padded_copies(self, corpus: Corpus, share: float, rng: np.random.Generator) -> Corpus:
        """Adds a padded copy of that share of the rows that have no context."""
        if not (self._praise and self._complaints):
            raise DeadpanError(
                f"Corpus {corpus.name!r} is to be padded, so the mixture's `padding` must name corpora that hold "
                "sincere praise and sincere complaints, with their `sentiment`."
            )
        drawn = np.flatnonzero(rng.random(len(corpus)) < share).tolist()
        chosen = [row for row in drawn if not corpus.contexts[row]]
        return corpus.with_rows([self._padded(corpus.texts[row], corpus.annotations[row], rng) for row in chosen])
