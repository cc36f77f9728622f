"""The layer that turns an encoder's vector for a sentence into its sarcasm and sentiment logits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from deadpan.features.cues import CUE_NAMES
from deadpan.models.arrays import Arrays, unpack, unpack_all
from deadpan.stats.odds import Floats

HEAD_FILE = "head.safetensors"
HIDDEN_UNITS = 96
SARCASM, SENTIMENT = 0, 1  # the columns of a head's output

Vectors = NDArray[np.float32]


def exit_prefix(number: int) -> str:
    """The names of an early exit's arrays start with this. Those of the last layer's head have no prefix."""
    return f"exit{number}_"


@dataclass(frozen=True)
class Head:
    weights: Vectors  # over the vector, then the style cues
    bias: Vectors
    sentiment_weights: Vectors | None = None  # over the vector alone
    sentiment_bias: Vectors | None = None
    # An early exit also has a hidden layer: its vector is too shallow for a sum to see praise beside a complaint.
    hidden_weights: Vectors | None = None  # (units, width)
    hidden_bias: Vectors | None = None
    hidden_outputs: Vectors | None = None  # (2, units): what each unit adds to the two logits

    @classmethod
    def read(cls, content: bytes, width: int, prefix: str = "") -> "Head":
        shapes: dict[str, tuple[int, ...]] = {"weights": (width + len(CUE_NAMES),), "bias": (1,)}
        names = unpack_all(content)
        if "sentiment_weights" in names:
            shapes |= {"sentiment_weights": (width,), "sentiment_bias": (1,)}
        if f"{prefix}hidden_weights" in names:
            units = HIDDEN_UNITS
            shapes |= {"hidden_weights": (units, width), "hidden_bias": (units,), "hidden_outputs": (2, units)}
        arrays = unpack(content, {prefix + name: shape for name, shape in shapes.items()})
        return cls(**{name: arrays[prefix + name] for name in shapes})

    def arrays(self, prefix: str = "") -> Arrays:
        """What `read` reads."""
        return {prefix + name: array for name, array in vars(self).items() if array is not None}

    def logits(self, vectors: Vectors, cues: Vectors) -> Floats:
        """A row for each vector. Sums stand in for a matrix product, whose rounding depends on the other rows."""
        logits = np.zeros((len(vectors), 2))
        logits[:, SARCASM] = (np.hstack([vectors, cues]) * self.weights).sum(axis=1, dtype=np.float64) + self.bias
        if self.sentiment_weights is not None and self.sentiment_bias is not None:
            logits[:, SENTIMENT] = (vectors * self.sentiment_weights).sum(axis=1, dtype=np.float64)
            logits[:, SENTIMENT] += self.sentiment_bias
        if self.hidden_weights is not None and self.hidden_outputs is not None:
            units = np.maximum(np.einsum("vw,uw->vu", vectors, self.hidden_weights) + self.hidden_bias, 0)
            logits += np.einsum("vu,ou->vo", units, self.hidden_outputs)
        return logits
