"""What the encoders' runtimes share: one pass over a passage, then a head over each sentence's mean state."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from deadpan.features.characters import Characters
from deadpan.features.cues import style_cues
from deadpan.features.tokens import Tokenised, Window, WindowMaker
from deadpan.models.arrays import pack
from deadpan.models.manifest import Architecture
from deadpan.models.runtimes.graphs import SCREEN_PREFIX
from deadpan.models.runtimes.head import HEAD_FILE, SARCASM, SENTIMENT, Head, Vectors
from deadpan.models.runtimes.outputs import PassageOutputs
from deadpan.stats.odds import Floats
from deadpan.text.sentences import split_sentences

_LEAST_WINDOW = 8


def checked_window(window: int, longest: int) -> int:
    if not _LEAST_WINDOW <= window <= longest:
        raise ValueError(f"the encoder has no window of {window} tokens")
    return window


def _weighted_means(values: NDArray[Any], weights: NDArray[np.intp], groups: NDArray[np.intp], count: int) -> Any:
    """The mean of the rows in each of `count` groups."""
    if len(groups) == count and np.array_equal(groups, np.arange(count)):
        return values
    shares = weights / np.maximum(np.bincount(groups, weights), 1)[groups]
    means = np.zeros((count, values.shape[1]), values.dtype)
    np.add.at(means, groups, values * shares[:, None])
    return means


class PooledRuntime(ABC):
    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], width: int, maker: WindowMaker) -> None:
        self.width, self._maker = width, maker
        self.reads_sentences = bool(options.get("sentences"))  # models of format 1 read a passage as one sentence
        self.head = Head.read(files[HEAD_FILE], width)
        self.head_weights, self.head_bias = self.head.weights, float(self.head.bias[0])

    @abstractmethod
    def vectors(self, windows: list[Window], segments: int) -> Vectors:
        """The last layer's mean state over each segment."""

    def _segment_logits(self, tokenised: Tokenised, cues: Vectors, sentiment: bool) -> Floats:
        return self.head.logits(self.vectors(tokenised.windows, len(cues)), cues)

    def _read(self, passages: Sequence[str], contexts: Sequence[str]) -> tuple[Tokenised, Vectors]:
        """The tokens, and the style cues of each sentence."""
        split = [split_sentences(passage) if self.reads_sentences else [passage] for passage in passages]
        cues = style_cues(Characters([sentence for sentences in split for sentence in sentences]))
        return self._maker.tokenise(split, contexts), cues

    def outputs(self, passages: Sequence[str], contexts: Sequence[str], sentiment: bool = False) -> PassageOutputs:
        """The sentiment is given only if asked for, since a cascade may run more layers for it."""
        tokenised, cues = self._read(passages, contexts)
        sentences, sizes, counts = tokenised.segment_sentences, tokenised.segment_sizes, tokenised.sentence_counts
        logits = self._segment_logits(tokenised, cues[sentences], sentiment)
        sarcasm = _weighted_means(logits, sizes, sentences, len(cues))[:, SARCASM]
        if not sentiment or self.head.sentiment_weights is None:
            return PassageOutputs(sarcasm, counts)
        rows = np.repeat(np.arange(len(passages)), counts)[sentences]
        return PassageOutputs(sarcasm, counts, _weighted_means(logits, sizes, rows, len(passages))[:, SENTIMENT])

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        return self.outputs(passages, contexts).logits

    def sentence_features(self, passages: Sequence[str], contexts: Sequence[str]) -> tuple[Vectors, NDArray[np.intp]]:
        """What the head reads of each sentence (its vector, then its style cues), and each passage's sentence count."""
        tokenised, cues = self._read(passages, contexts)
        sentences, sizes = tokenised.segment_sentences, tokenised.segment_sizes
        vectors = _weighted_means(self.vectors(tokenised.windows, len(sizes)), sizes, sentences, len(cues))
        return np.hstack([vectors, cues]), tokenised.sentence_counts

    def features(self, passages: Sequence[str], contexts: Sequence[str]) -> Vectors:
        """Those of each passage's most sarcastic sentence."""
        features, counts = self.sentence_features(passages, contexts)
        logits = self.head.logits(features[:, : self.width], features[:, self.width :])[:, SARCASM]
        chosen = np.cumsum(counts) - counts + [own.argmax() for own in PassageOutputs(logits, counts).by_passage()]
        return features[chosen]


def with_sarcasm_head(
    architecture: Architecture, files: Mapping[str, bytes], head: Head, weights: Floats, bias: float
) -> tuple[Architecture, dict[str, bytes]]:
    """A model's architecture and files with other weights for sarcasm. Its sentiment stays as it is.

    Early exits and a screen are dropped, since they were trained to agree with the old weights.
    """
    changed = replace(head, weights=weights.astype(np.float32), bias=np.array([bias], np.float32))
    options = {name: value for name, value in architecture.options.items() if name not in ("exits", "screen")}
    kept = {name: content for name, content in files.items() if not name.startswith(SCREEN_PREFIX)}
    return msgspec.structs.replace(architecture, options=options), {**kept, HEAD_FILE: pack(changed.arrays())}
