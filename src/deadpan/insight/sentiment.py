"""The sentiment that a writer meant, once sarcasm is allowed for."""

import math
from collections.abc import Iterable
from numbers import Real

from deadpan.errors import DeadpanError
from deadpan.text.inputs import as_list, is_missing

# Sarcasm in neutral words is still a complaint.
_LEAST_BLAME = 0.3


def learned_sentiment(logit: float) -> float:
    """A model's sentiment output, from -1 to 1.

    The cube draws doubtful scores towards 0, so that VADER's neutral band of -0.05 to 0.05 suits this scale too.
    """
    return round(math.tanh(logit / 2) ** 3, 4) or 0.0  # never -0.0


def intended_sentiment(reading: float, probability: float, threshold: float) -> float:
    """Makes a reading agree with the flag. The reading is the literal one, or a model's own if it has that output.

    Sarcasm turns praise into blame, more firmly the surer the model is. Blame stays blame.
    """
    if probability < threshold:
        return reading
    certainty = 1.0 if threshold == 1 else (1 + (probability - threshold) / (1 - threshold)) / 2
    return round(min(reading, -max(reading, _LEAST_BLAME) * certainty), 4)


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
