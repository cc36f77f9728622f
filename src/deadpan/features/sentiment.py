"""Literal sentiment: VADER's compound score, in time that grows only with the length of the text."""

from collections.abc import Iterator
from functools import cache

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

# VADER's time is quadratic in the words that it reads at once, and it spells an emoji out as several.
_PIECE_WORDS = 300
_EMOJI_WORDS = 4


class _Valences(SentimentIntensityAnalyzer):  # type: ignore[misc]
    """Stops before the last step, so that the pieces of a text can be summed as one."""

    def score_valence(self, sentiments: list[float], text: str) -> list[float]:
        return sentiments


_analyser = cache(_Valences)


def _pieces(text: str) -> Iterator[str]:
    if len(text) <= 2 * _PIECE_WORDS and text.isascii():
        yield text
        return
    emoji = _analyser().emojis
    start = words = 0
    for position, character in enumerate(text):
        if character in emoji or (character.isspace() and not text[position - 1].isspace()):
            if words >= _PIECE_WORDS:
                yield text[start:position]
                start, words = position, 0
            words += _EMOJI_WORDS if character in emoji else 1
    yield text[start:]


def word_valences(text: str) -> list[float]:
    """From about -4 to 4 for each word, with negation and emphasis applied."""
    return [valence for piece in _pieces(text) for valence in _analyser().polarity_scores(piece)]


def vader_scores(text: str) -> list[float]:
    """The negative, neutral and positive shares, and the compound score."""
    scores = SentimentIntensityAnalyzer.score_valence(_analyser(), word_valences(text), text)
    return [float(scores[name]) for name in ("neg", "neu", "pos", "compound")]


def literal_sentiment(text: str) -> float:
    """From -1 to 1."""
    return vader_scores(text)[-1] or 0.0  # never -0.0
