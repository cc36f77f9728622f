"""What the encoders' runtimes share: a head of plain arrays over a pooled vector and the style cues."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from deadpan.features.characters import Characters
from deadpan.features.cues import CUE_NAMES, style_cues
from deadpan.features.tokens import Window, WindowMaker, batches_by_tokens
from deadpan.models.arrays import unpack
from deadpan.stats.odds import Floats

HEAD_FILE = "head.safetensors"

_LEAST_WINDOW = 8


def checked_window(window: int, longest: int) -> int:
    if not _LEAST_WINDOW <= window <= longest:
        raise ValueError(f"the encoder has no window of {window} tokens")
    return window


class PooledRuntime(ABC):
    def __init__(self, files: Mapping[str, bytes], width: int, maker: WindowMaker, batch_tokens: int) -> None:
        self.width, self._maker, self._batch_tokens = width, maker, batch_tokens
        head = unpack(files[HEAD_FILE], {"weights": (width + len(CUE_NAMES),), "bias": (1,)})
        self.head_weights, self.head_bias = head["weights"], float(head["bias"][0])

    @abstractmethod
    def _pooled(self, batches: list[list[Window]]) -> list[NDArray[np.float32]]:
        """For each batch, a vector per window."""

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        features = self.features(passages, contexts)
        return np.asarray((features * self.head_weights).sum(axis=1, dtype=np.float64) + self.head_bias)

    def features(self, passages: Sequence[str], contexts: Sequence[str]) -> NDArray[np.float32]:
        """What the head reads, a row per passage."""
        windows = self._maker.windows(passages, contexts)
        batches = list(batches_by_tokens(windows, self._batch_tokens))
        pooled = np.concatenate(self._pooled(batches))
        rows = np.array([window.row for batch in batches for window in batch])
        vectors = np.zeros((len(passages), self.width), dtype=np.float32)
        if len(windows) == len(passages):
            vectors[rows] = pooled
        else:
            sizes = np.array([window.text_length for batch in batches for window in batch])
            np.add.at(vectors, rows, pooled * (sizes / np.bincount(rows, sizes)[rows])[:, None])
        return np.hstack([vectors, style_cues(Characters(passages))])
