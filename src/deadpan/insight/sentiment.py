"""The sentiment that a writer meant, once sarcasm is allowed for."""

from collections.abc import Iterable
from numbers import Real

from deadpan.errors import DeadpanError
from deadpan.text.inputs import as_list, is_missing

# Sarcasm in neutral words is still a complaint.
_LEAST_BLAME = 0.3


def intended_sentiment(literal: float, probability: float, threshold: float) -> float:
    """Sarcasm turns praise into blame, more firmly the surer the model is. Blame stays blame."""
    if probability < threshold:
        return literal
    certainty = 1.0 if threshold == 1 else (1 + (probability - threshold) / (1 - threshold)) / 2
    return round(min(literal, -max(literal, _LEAST_BLAME) * certainty), 4)


def own_sentiments(scores: Iterable[object], texts: int) -> list[float | None]:
    """A caller's literal sentiments, checked."""
    values = as_list(scores, "sentiment")
    if len(values) != texts:
        raise DeadpanError(f"There are {texts:,} texts but {len(values):,} sentiments. Give one for each text.")
    checked: list[float | None] = []
    for position, value in enumerate(values):
        if is_missing(value):
            checked.append(None)
        elif isinstance(value, Real) and -1 <= float(value) <= 1:
            checked.append(float(value))
        else:
            raise DeadpanError(f"sentiment[{position}] is {value!r}. Give a number from -1 to 1, or None.")
    return checked
