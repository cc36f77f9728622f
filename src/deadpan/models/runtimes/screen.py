"""A small encoder in front of a large one, which then reads only the passages that the small one can't decide."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from msgspec import Struct

from deadpan.models.manifest import Share
from deadpan.models.runtimes.encoder import EncoderRuntime
from deadpan.models.runtimes.graphs import SCREEN_PREFIX
from deadpan.models.runtimes.outputs import PassageOutputs

Read = Callable[[Sequence[str], Sequence[str], bool], PassageOutputs]  # passages, contexts, whether sentiment is wanted


class ScreenOptions(Struct, frozen=True):
    options: dict[str, Any]  # of the small encoder
    sarcasm_below: float  # with `sentiment_beyond`, as for an early exit
    sentiment_beyond: float
    share: Share  # of the small encoder's logits in those of a passage that both read


class Screen:
    def __init__(self, options: ScreenOptions, files: Mapping[str, bytes], threads: int | None) -> None:
        own = {name.removeprefix(SCREEN_PREFIX): files[name] for name in files if name.startswith(SCREEN_PREFIX)}
        self._options, self._small = options, EncoderRuntime(options.options, own, threads)

    def outputs(self, large: Read, passages: Sequence[str], contexts: Sequence[str], sentiment: bool) -> PassageOutputs:
        """The small encoder's outputs, blended with the large one's wherever they leave doubt."""
        # Where sentiment decides what is reread, it is always read, so that asking for it changes no probability.
        found = self._small.outputs(passages, contexts, sentiment or self._options.sentiment_beyond > 0)
        share = self._options.share
        undecided = found.logits >= self._options.sarcasm_below
        if found.sentiment_logits is not None:
            undecided |= np.abs(found.sentiment_logits) < self._options.sentiment_beyond
        rows = np.flatnonzero(undecided).tolist()
        if not rows:
            return found
        reread = large([passages[row] for row in rows], [contexts[row] for row in rows], sentiment)
        sentences = np.repeat(undecided, found.sentence_counts)
        found.sentence_logits[sentences] = (
            share * found.sentence_logits[sentences] + (1 - share) * reread.sentence_logits
        )
        if found.sentiment_logits is not None and reread.sentiment_logits is not None:
            found.sentiment_logits[rows] = share * found.sentiment_logits[rows] + (1 - share) * reread.sentiment_logits
        return found
