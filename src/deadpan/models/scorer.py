"""From normalised texts of any length to one logit each."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from deadpan.features.metadata import Metadata
from deadpan.models.manifest import Architecture
from deadpan.models.runtimes import runtime_class
from deadpan.stats.odds import Floats, log_mean_exp
from deadpan.text.passages import passages

_CHUNK_PASSAGES = 4096  # bounds memory, however many texts a caller gives


class Scorer:
    def __init__(self, architecture: Architecture, files: Mapping[str, bytes], threads: int | None = None) -> None:
        self.architecture = architecture
        self.files = files
        self._threads = threads
        self.runtime = runtime_class(architecture.runtime)(architecture.options, files, threads)

    def __reduce__(self) -> tuple[type["Scorer"], tuple[object, ...]]:
        """A runtime can't be pickled, so another process builds its own."""
        return Scorer, (self.architecture, self.files, self._threads)

    @property
    def reads_metadata(self) -> bool:
        return bool(self.architecture.options.get("metadata"))

    def reasons(self, passages: Sequence[str]) -> list[list[str]]:
        own = getattr(self.runtime, "reasons", None)
        return own(passages) if own and passages else [[] for _ in passages]

    def logits(self, texts: Sequence[str], contexts: Sequence[str], metadata: Sequence[Metadata] = ()) -> Floats:
        if not texts:
            return np.empty(0)
        split = list(map(passages, texts))
        besides = zip(contexts, metadata, strict=True) if metadata and self.reads_metadata else zip(contexts)
        distinct: dict[tuple[Any, ...], int] = {}
        places = [
            distinct.setdefault((passage, *beside), len(distinct))
            for parts, beside in zip(split, besides, strict=True)
            for passage in parts
        ]
        pairs = list(distinct)
        chunks = (pairs[start : start + _CHUNK_PASSAGES] for start in range(0, len(pairs), _CHUNK_PASSAGES))
        scores = np.concatenate([self.runtime.logits(*zip(*chunk, strict=True)) for chunk in chunks])
        return log_mean_exp(scores[places], np.array(list(map(len, split))), self.architecture.passage_sharpness)
