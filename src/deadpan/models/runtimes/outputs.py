"""What a runtime gives for a list of passages."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.stats.odds import Floats


class PassageOutputs(NamedTuple):
    sentence_logits: Floats  # of all passages, one after another
    sentence_counts: NDArray[np.intp]  # 1 for each passage, if the model reads passages whole
    sentiment_logits: Floats | None = None  # that the writer means well, if the model has that output

    @property
    def logits(self) -> Floats:
        """A passage is as sarcastic as its most sarcastic sentence."""
        return np.maximum.reduceat(self.sentence_logits, np.cumsum(self.sentence_counts) - self.sentence_counts)

    def by_passage(self) -> list[Floats]:
        """The logits of each passage's sentences."""
        ends = np.cumsum(self.sentence_counts).tolist()
        return [self.sentence_logits[start:end] for start, end in zip([0, *ends], ends, strict=False)]
