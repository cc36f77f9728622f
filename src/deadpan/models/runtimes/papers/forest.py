"""HYSARD: a random forest, kept as plain arrays, over selected features."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from deadpan.features.papers.hysard import Matrix, Transform, raw_features
from deadpan.models.arrays import Arrays, unpack_all
from deadpan.models.bundled import encoder_of
from deadpan.models.networks import use_threads
from deadpan.stats.odds import Floats, clipped_logits

FOREST_FILE, TERMS_FILE = "forest.safetensors", "terms.json"

_LEAF = -1


def votes(forest: Arrays, features: Matrix) -> Floats:
    """The mean over the trees of the share of sarcasm in each row's leaf."""
    nodes = np.tile(forest["roots"], (len(features), 1))  # where each row is in each tree
    while True:
        rows, trees = np.nonzero(forest["left"][nodes] != _LEAF)
        if not rows.size:
            return np.asarray(forest["share"][nodes].mean(axis=1))
        splits = nodes[rows, trees]
        goes_left = features[rows, forest["feature"][splits]] <= forest["threshold"][splits]
        nodes[rows, trees] = np.where(goes_left, forest["left"][splits], forest["right"][splits])


class ForestRuntime:
    FILES: ClassVar[tuple[str, ...]] = (FOREST_FILE, TERMS_FILE)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        use_threads(threads)
        self._groups = options["groups"]
        self._encoder = encoder_of(options, files) if "R" in self._groups else None
        arrays = self._arrays = unpack_all(files[FOREST_FILE])
        self._transform = Transform(arrays["low"], arrays["span"], json.loads(files[TERMS_FILE]), arrays["idf"])
        inner = np.flatnonzero(arrays["left"] != _LEAF)
        if (np.minimum(arrays["left"], arrays["right"])[inner] <= inner).any():
            raise ValueError("a tree has a loop")

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        features = self._transform.apply(raw_features(passages, self._groups, self._encoder))
        return clipped_logits(votes(self._arrays, features))
