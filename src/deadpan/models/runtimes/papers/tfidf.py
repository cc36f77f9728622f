"""A linear model over Šandor and Bagić Babac's TF-IDF blocks and numeric features."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from deadpan.features.metadata import UNKNOWN, Metadata
from deadpan.features.papers import sandor
from deadpan.models.arrays import unpack_all
from deadpan.stats.odds import Floats

WEIGHTS_FILE, TERMS_FILE = "weights.safetensors", "terms.json"


class TfidfRuntime:
    FILES: ClassVar[tuple[str, ...]] = (WEIGHTS_FILE, TERMS_FILE)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        self._with_metadata = bool(options["metadata"])
        arrays = unpack_all(files[WEIGHTS_FILE])
        terms = json.loads(files[TERMS_FILE])
        idf = np.split(arrays["idf"], np.cumsum(list(map(len, terms)))[:-1])
        self._transform = sandor.Vectoriser(terms, idf, sandor.Scaling(arrays["mean"], arrays["spread"]))
        self._weights, self._bias = arrays["weights"], arrays["bias"]

    def logits(self, passages: Sequence[str], contexts: Sequence[str], metadata: Sequence[Metadata] = ()) -> Floats:
        inputs = passages, contexts, (metadata or [UNKNOWN] * len(passages)) if self._with_metadata else None
        features = self._transform.apply(sandor.documents(*inputs), sandor.numbers(*inputs))
        return np.asarray(features @ self._weights + self._bias, dtype=np.float64)
