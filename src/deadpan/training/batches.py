"""An epoch of an encoder's training: passages restyled at random, tokenised, and put in batches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from deadpan.features.characters import Characters
from deadpan.features.cues import style_cues
from deadpan.features.tokens import Window, WindowMaker, batches_by_tokens
from deadpan.models.networks.pooled import segment_sizes
from deadpan.training.examples import Examples

_LEAST_STEPS_PER_EPOCH = 20
# Windows that are sorted by length together: enough for little padding, few enough for batches to differ by epoch.
_LEAST_SORTED_TOGETHER = 4096
_OTHER_ENDING = {".": "!", "!": "."}


class Batching(Protocol):
    @property
    def batch_tokens(self) -> int: ...
    @property
    def context_dropout(self) -> float: ...
    @property
    def restyle(self) -> float: ...


class Batch(NamedTuple):
    """The arrays have a row for each window and a column for each segment. Padding has the size 0."""

    windows: list[Window]
    sizes: NDArray[np.intp]
    sentences: NDArray[np.intp]  # numbered through all examples
    cues: NDArray[np.float32]


def _restyled(sentences: list[str], case_draw: float, ending_draw: float, chance: float) -> list[str]:
    """Corpora differ in capitals and in how a text ends. Varying both keeps either from deciding the label."""
    if case_draw < chance:
        sentences = [sentence.lower() for sentence in sentences]
    last = sentences[-1]
    if ending_draw >= 2 * chance or len(last) < 2:
        return sentences
    if last[-1] in _OTHER_ENDING and last[-2].isalnum():
        last = last[:-1] + ("" if ending_draw < chance else _OTHER_ENDING[last[-1]])
    elif last[-1].isalnum():
        last += "." if ending_draw < chance else "!"
    return [*sentences[:-1], last]


def epoch(
    examples: Examples, split: Sequence[list[str]], maker: WindowMaker, settings: Batching, rng: np.random.Generator
) -> Iterator[Batch]:
    """`split` holds the sentences of each example."""
    draws = rng.random((len(split), 3)).tolist()
    restyled = [_restyled(own, draw[0], draw[1], settings.restyle) for own, draw in zip(split, draws, strict=True)]
    contexts = [
        context if draw[2] >= settings.context_dropout else ""
        for context, draw in zip(examples.contexts, draws, strict=True)
    ]
    tokenised = maker.tokenise(restyled, contexts)
    windows = tokenised.windows
    cues = style_cues(Characters([sentence for own in restyled for sentence in own]))
    tokens = min(settings.batch_tokens, sum(len(window.ids) for window in windows) // _LEAST_STEPS_PER_EPOCH)
    together = max(_LEAST_SORTED_TOGETHER, 2 * tokens)
    shuffled = [windows[index] for index in rng.permutation(len(windows))]
    batches = [
        batch
        for start in range(0, len(shuffled), together)
        for batch in batches_by_tokens(shuffled[start : start + together], tokens)
    ]
    for index in rng.permutation(len(batches)):
        batch = batches[index]
        sizes = segment_sizes(batch)
        segments = np.add.outer([window.first_segment for window in batch], np.arange(sizes.shape[1]))
        sentences = tokenised.segment_sentences.take(segments, mode="clip")
        yield Batch(batch, sizes, sentences, cues[sentences])
