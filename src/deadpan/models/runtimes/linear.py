"""A linear model over hashed n-grams and style cues."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.features.characters import Characters
from deadpan.features.cues import CUE_NAMES, style_cues
from deadpan.features.ngrams import Block, character_ngrams, context_words, lengths, word_ngrams
from deadpan.models.arrays import unpack
from deadpan.stats.odds import Floats

WEIGHTS_FILE = "weights.safetensors"
BLOCK_NAMES = ("word_ngrams", "character_ngrams", "context_words")

_CHUNK_ROWS = 256  # so that a chunk's arrays stay in the processor's cache


class Chunk(NamedTuple):
    blocks: tuple[Block, ...]  # in the order of BLOCK_NAMES
    cues: NDArray[np.float32]


def feature_chunks(passages: Sequence[str], contexts: Sequence[str], bits: int) -> Iterator[Chunk]:
    for start in range(0, len(passages), _CHUNK_ROWS):
        text = Characters(passages[start : start + _CHUNK_ROWS])
        context = Characters(contexts[start : start + _CHUNK_ROWS])
        yield Chunk(
            (word_ngrams(text, bits), character_ngrams(text, bits), context_words(context, bits)), style_cues(text)
        )


class LinearRuntime:
    FILES: ClassVar[tuple[str, ...]] = (WEIGHTS_FILE,)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        self._bits = int(options["bits"])
        table = (len(BLOCK_NAMES), 1 << self._bits)
        shapes = {"idf": table, "ngrams": table, "cues": (len(CUE_NAMES),), "bias": (1,)}
        arrays = unpack(files[WEIGHTS_FILE], shapes)
        self._cue_weights, self._bias = arrays["cues"], arrays["bias"]
        # A bucket's two terms as one complex number, so that one look-up and one sum serve both.
        self._terms = np.empty(table, np.complex64)
        self._terms.real, self._terms.imag = arrays["idf"] * arrays["ngrams"], arrays["idf"] ** 2

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        return np.concatenate([self._logits(chunk) for chunk in feature_chunks(passages, contexts, self._bits)])

    def _logits(self, chunk: Chunk) -> Floats:
        total = (chunk.cues * self._cue_weights).sum(axis=1, dtype=np.float64) + self._bias
        for block, terms in zip(chunk.blocks, self._terms, strict=True):
            sums = block.sums(terms.take(block.buckets).astype(np.complex128))
            total += sums.real / lengths(sums.imag)
        return np.asarray(total)
