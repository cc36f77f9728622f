"""Between probabilities and log-odds."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.bool_]


def sigmoid(logits: ArrayLike) -> Floats:
    return np.asarray(np.exp(-np.logaddexp(0, -np.asarray(logits, dtype=np.float64))))


def logit(probability: float) -> float:
    return math.log(probability / (1 - probability))


def log_mean_exp(values: Floats, counts: NDArray[np.intp], sharpness: float) -> Floats:
    """A soft maximum of each consecutive group of `counts` values. Unlike a maximum, it doesn't grow with the count."""
    starts = np.cumsum(counts) - counts
    return np.asarray((np.logaddexp.reduceat(sharpness * values, starts) - np.log(counts)) / sharpness)


def clipped_logits(probabilities: Floats) -> Floats:
    """Finite even for 0 and 1."""
    clipped = np.clip(probabilities, 1e-6, 1 - 1e-6)
    return np.log(clipped / (1 - clipped))
