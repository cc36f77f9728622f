"""How far the literal sentiment of a file is from what its writers meant, and why."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.detector import Detector
from deadpan.features.sentiment import literal_sentiment
from deadpan.insight.sentiment import intended_sentiment
from deadpan.insight.verdict import NEUTRAL
from deadpan.scoring.record import Record
from deadpan.stats.odds import Floats, Labels
from deadpan.text import MAX_CHARACTERS
from deadpan.text.inputs import own_words
from deadpan.text.normalise import normalise

PRAISE = 0.3  # the least literal sentiment that counts as praise


class Tones(NamedTuple):
    """Shares of rows, or changes in those shares."""

    negative: float
    neutral: float
    positive: float


class SentimentGap(NamedTuple):
    rows: int  # that have both sentiments
    literal: Tones
    intended: Tones
    from_sarcasm: Tones  # the part of intended - literal that arises in flagged rows
    from_other_misreading: Tones
    changed: float  # the share of rows whose tone differs
    changed_without_sarcasm: float


def _tone_of(sentiments: Floats) -> NDArray[np.int8]:
    """Each sentiment's index in `Tones`."""
    return (sentiments > -NEUTRAL).astype(np.int8) + (sentiments >= NEUTRAL)


def hidden_complaints(literal: Floats, intended: Floats) -> Labels:
    """The rows that read as praise or neutral, but are meant as negative."""
    return (literal > -NEUTRAL) & (intended <= -NEUTRAL)


def sentiment_gap(literal: Floats, intended: Floats, flags: Labels) -> SentimentGap | None:
    """None if no row has both sentiments."""
    known = ~np.isnan(literal) & ~np.isnan(intended)
    if not known.any():
        return None
    before, after, flags = _tone_of(literal[known]), _tone_of(intended[known]), flags[known]

    def shares(tones: NDArray[np.int8]) -> Floats:
        return np.bincount(tones, minlength=len(Tones._fields)) / len(flags)

    return SentimentGap(
        rows=len(flags),
        literal=Tones(*shares(before).tolist()),
        intended=Tones(*shares(after).tolist()),
        from_sarcasm=Tones(*(shares(after[flags]) - shares(before[flags])).tolist()),
        from_other_misreading=Tones(*(shares(after[~flags]) - shares(before[~flags])).tolist()),
        changed=float(np.mean(before != after)),
        changed_without_sarcasm=float(np.mean((before != after) & ~flags)),
    )


class SentimentReader:
    """Works out the sentiments of rows that were scored without them."""

    def __init__(self, detector: Detector | None, record: Record) -> None:
        self._detector = detector
        self._record = record

    def literal(self, texts: Sequence[str]) -> Floats:
        """Quick, since it needs no model."""
        words = own_words(list(texts)) if self._record.strip_quotes else texts
        return np.array([literal_sentiment(normalise(text[:MAX_CHARACTERS]).text) for text in words], dtype=np.float64)

    def both(
        self, texts: Sequence[str], contexts: Sequence[str], probabilities: Floats, own: Floats | None
    ) -> tuple[Floats, Floats]:
        """Literal and intended sentiment, or NaN. `own` holds the user's own literal sentiments."""
        if self._detector is None:
            literal = self.literal(texts) if own is None else own
            pairs = zip(literal.tolist(), probabilities.tolist(), strict=True)
            intended = [intended_sentiment(value, probability, self._record.threshold) for value, probability in pairs]
            return literal, np.where(np.isnan(literal), np.nan, intended)
        sentiment = True if own is None else own.tolist()
        predictions = self._detector.predict(texts, contexts, False, sentiment, strip_quotes=self._record.strip_quotes)
        return (
            np.array([prediction.literal_sentiment for prediction in predictions], dtype=np.float64),
            np.array([prediction.intended_sentiment for prediction in predictions], dtype=np.float64),
        )
