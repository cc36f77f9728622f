"""Drawing the rows that teach a model most, with known chances, so that the draw can be undone by weighting."""

import numpy as np
from numpy.typing import NDArray

from deadpan.stats.odds import Floats, clipped_logits, sigmoid

_EVEN_SHARE = 0.2  # of the draw ignores the scores, which keeps every weight moderate and finds missed sarcasm


def draw_by_score(
    probabilities: Floats, threshold: float, size: int, rng: np.random.Generator
) -> tuple[NDArray[np.intp], Floats]:
    """The indices of `size` rows in random order, and the chance that each had of being drawn.

    The chance rises with the score, and levels off above the threshold.
    """
    size = min(size, len(probabilities))
    interest = sigmoid(clipped_logits(probabilities) - clipped_logits(np.array(threshold)))
    chances = _chances((1 - _EVEN_SHARE) * interest / interest.sum() + _EVEN_SHARE / len(interest), size)
    # Systematic sampling: even steps along the rows in order of score, so every level of score gets its share.
    order = np.argsort(probabilities, kind="stable")
    steps = rng.uniform(1e-6, 1 - 1e-6) + np.arange(size)
    picked = rng.permutation(order[np.searchsorted(np.cumsum(chances[order]), steps)])
    return picked, chances[picked]


def _chances(shares: Floats, size: int) -> Floats:
    """In proportion to `shares` and summing to `size`, except that none is over 1."""
    chances = size * shares
    while (chances > 1).any():
        certain = chances >= 1
        chances[certain] = 1
        if not certain.all():
            chances[~certain] *= (size - certain.sum()) / chances[~certain].sum()
    return chances
