"""What an encoder is trained to get right: each passage's sarcasm, each sentence's, and the sentiment."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from deadpan.models.runtimes.head import SARCASM, SENTIMENT
from deadpan.stats.odds import Floats, sigmoid
from deadpan.text.sentences import sentence_spans
from deadpan.training.batches import Batch
from deadpan.training.examples import Examples

_SENTENCE_WEIGHT = 0.5
_SENTIMENT_WEIGHT = 0.3
_EXITS_WEIGHT = 0.4  # of all early exits together, where the last layer has 1
# A teacher's logits are divided by this. Its probabilities would otherwise round to 0 or 1 for most sentences, and
# hide how sure it is, which decides the verdict where sarcasm is rare.
_TEMPERATURE = 2.5


def _sentence_labels(examples: Examples, row: int, count: int) -> list[float]:
    """NaN where a sentence's own label is unknown, or says no more than its passage's."""
    share, marked = examples.targets[row], examples.spans[row]
    if count == 1 or (share and not marked):
        return [math.nan] * count
    labels = [0.0] * count
    spans = sentence_spans(examples.passages[row]) if marked else []
    for first, last in marked:
        inside = [place for place, (start, end) in enumerate(spans) if start < last and end > first]
        for place in inside:
            labels[place] = share if len(inside) == 1 else math.nan
    return labels


def _sentence_targets(examples: Examples, counts: Sequence[int]) -> Floats:
    if not examples.teacher_logits:
        return np.array([label for row, count in enumerate(counts) for label in _sentence_labels(examples, row, count)])
    pairs = zip(examples.teacher_logits, counts, strict=True)
    # A teacher that reads passages whole has no logits for their sentences.
    logits = np.array([logit for own, count in pairs for logit in (own if len(own) == count else [math.nan] * count)])
    return np.where(np.isnan(logits), math.nan, sigmoid(np.nan_to_num(logits) / _TEMPERATURE))


def _cross_entropy(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """For each head's logits. It is 0 where a target is NaN."""
    losses = binary_cross_entropy_with_logits(logits, targets.nan_to_num().expand_as(logits), reduction="none")
    return losses * ~targets.isnan()


class Loss:
    def __init__(self, examples: Examples, sentence_counts: Sequence[int], heads: int, device: torch.device) -> None:
        def tensor(values: Floats | list[float]) -> torch.Tensor:
            return torch.tensor(values, dtype=torch.float32, device=device)

        self._device, self._distils = device, bool(examples.teacher_logits)
        self._targets, self._offsets = tensor(examples.targets), tensor(examples.offsets)
        self._weights = tensor(examples.weights / examples.weights.mean())
        self._sentiments = tensor(examples.sentiments)
        self._sentence_targets = tensor(_sentence_targets(examples, sentence_counts))
        self._head_weights = tensor([*(_EXITS_WEIGHT / (heads - 1) for _ in range(heads - 1)), 1.0])

    def total(self, logits: torch.Tensor, batch: Batch) -> torch.Tensor:
        """The weighted sum over a batch, from logits of the shape (heads, windows, segments, 2)."""
        rows = torch.tensor([window.row for window in batch.windows], device=self._device)
        sizes, sentences = (torch.from_numpy(array).to(self._device) for array in (batch.sizes, batch.sentences))
        real, offsets = sizes > 0, self._offsets[rows]
        sarcasm = logits[..., SARCASM]

        passage = _cross_entropy(sarcasm.masked_fill(~real, -math.inf).amax(-1) + offsets, self._targets[rows])
        if self._distils:
            each = _TEMPERATURE**2 * _cross_entropy(sarcasm / _TEMPERATURE, self._sentence_targets[sentences])
        else:
            each = _cross_entropy(sarcasm + offsets[:, None], self._sentence_targets[sentences])
        sentence = (each * real).sum(-1) / real.sum(-1).sqrt()
        sentiment = _cross_entropy((logits[..., SENTIMENT] * sizes).sum(-1) / sizes.sum(-1), self._sentiments[rows])

        losses = passage + _SENTENCE_WEIGHT * sentence + _SENTIMENT_WEIGHT * sentiment
        return (losses * self._weights[rows] * self._head_weights[:, None]).sum()
