"""A random sample of a stream whose length isn't known."""

from collections.abc import Callable
from typing import Generic, TypeVar

import numpy as np

Item = TypeVar("Item")


class Reservoir(Generic[Item]):
    """Each item draws a random number, and those with the least are kept."""

    def __init__(self, size: int, seed: int = 0) -> None:
        self._size = size
        self._rng = np.random.default_rng(seed)
        self._kept: list[tuple[float, Item]] = []

    def offer(self, count: int, make: Callable[[int], Item | None]) -> None:
        """`make` builds one of `count` items from its index. It is called only for those that stand a chance."""
        keys = self._rng.random(count)
        limit = self._kept[-1][0] if len(self._kept) == self._size else 1.0
        entering = 0
        for index in np.argsort(keys)[: np.count_nonzero(keys < limit)].tolist():
            if (item := make(index)) is not None:
                self._kept.append((float(keys[index]), item))
                if (entering := entering + 1) == self._size:
                    break
        if entering:
            self._kept = sorted(self._kept, key=lambda kept: kept[0])[: self._size]

    def items(self) -> list[Item]:
        """In random order."""
        return [item for _, item in self._kept]
