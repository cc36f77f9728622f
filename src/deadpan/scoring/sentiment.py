"""A user's own sentiment column: words such as "positive", or numbers on a stated scale."""

import re
from typing import cast

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.columns import squashed
from deadpan.tables.numbers import is_empty_cell, to_number
from deadpan.tables.values import to_text

_WORDS = {
    **dict.fromkeys(("positive", "pos", "verypositive", "stronglypositive"), 1.0),
    **dict.fromkeys(("somewhatpositive", "slightlypositive", "moderatelypositive"), 0.5),
    **dict.fromkeys(("neutral", "neu", "mixed"), 0.0),
    **dict.fromkeys(("somewhatnegative", "slightlynegative", "moderatelynegative"), -0.5),
    **dict.fromkeys(("negative", "neg", "verynegative", "stronglynegative"), -1.0),
}


def to_sentiment(value: object, column: str, row: int, scale: tuple[float, float] | None) -> float | None:
    """A cell's sentiment from -1 to 1, or None if it is empty. `scale` is the worst number and the best."""
    if is_empty_cell(value):
        return None
    text = to_text(value)
    if squashed(text) in _WORDS:
        return _WORDS[squashed(text)]
    place = f"Column {column!r} holds {quoted([text])} in data row {row:,}"
    if scale is None and re.search(r"\d", text):
        raise DeadpanError(
            f"{place}. For numbers, --sentiment-column and --sentiment-range go together. The range is your tool's "
            "most negative and most positive score, as in --sentiment-range 0 1.",
            option="sentiment_range",
        )
    if scale is None:
        raise DeadpanError(f"{place}, which is not positive, neutral or negative.", option="sentiment_column")
    worst, best = scale
    number = cast(float, to_number(value, column, row))
    if not min(scale) <= number <= max(scale):
        raise DeadpanError(
            f"Column {column!r} holds {number:g} in data row {row:,}, outside {worst:g} to {best:g}. "
            "Correct --sentiment-range.",
            option="sentiment_range",
        )
    return round(2 * (number - worst) / (best - worst) - 1, 6)
