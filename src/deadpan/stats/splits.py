"""Splitting rows so that copies of a text stay on one side."""

import zlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from deadpan.stats.odds import Labels


def assign_folds(groups: Sequence[str], labels: Labels, folds: int, seed: int) -> NDArray[np.intp]:
    """A fold for each row: rows of a group share one, and each class is dealt out evenly."""
    members: dict[str, list[int]] = defaultdict(list)
    for row, group in enumerate(groups):
        members[group].append(row)
    listed = list(members.values())
    dealt = np.zeros((2, folds), dtype=np.intp)
    assigned = np.empty(len(groups), dtype=np.intp)
    for index in np.random.default_rng(seed).permutation(len(listed)):
        rows = listed[index]
        counts = np.bincount(labels[rows], minlength=2)
        assigned[rows] = fold = dealt[int(counts[1] > 0)].argmin()
        dealt[:, fold] += counts
    return assigned


def stable_fraction(key: str) -> float:
    """A number from 0 to 1 that depends on the key alone, so every configuration holds out the same rows."""
    return zlib.crc32(key.encode()) / 2**32
