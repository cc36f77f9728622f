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
_AGREEMENT_WEIGHT = 0.6
_EXITS_WEIGHT = 0.5  # of all early exits together, where the last layer has 1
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


def _sentence_targets(examples: Examples, counts: Sequence[int]) -> tuple[list[float], list[bool]]:
    """A target for each sentence, and for each passage whether its targets are a teacher's."""
    teacher_logits = examples.teacher_logits or [()] * len(counts)
    # A teacher that reads passages whole has no logits for their sentences.
    taught = [len(own) == count for own, count in zip(teacher_logits, counts, strict=True)]
    targets: list[float] = []
    for row, count in enumerate(counts):
        if taught[row]:
            targets += sigmoid(np.array(teacher_logits[row]) / _TEMPERATURE).tolist()
        else:
            targets += _sentence_labels(examples, row, count)
    return targets, taught


def _cross_entropy(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """For each head's logits. It is 0 where a target is NaN."""
    losses = binary_cross_entropy_with_logits(logits, targets.nan_to_num().expand_as(logits), reduction="none")
    return losses * ~targets.isnan()


def _distillation(logits: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    """The square keeps the gradient as large as it is without a temperature."""
    return _TEMPERATURE**2 * _cross_entropy(logits / _TEMPERATURE, targets)


def disagreement(early: torch.Tensor, last: torch.Tensor) -> torch.Tensor:
    """The loss of each early exit's logits, with the last layer as their teacher."""
    return _distillation(early, torch.sigmoid(last.detach() / _TEMPERATURE))


class Loss:
    def __init__(self, examples: Examples, sentence_counts: Sequence[int], device: torch.device) -> None:
        def tensor(values: Floats | list[float]) -> torch.Tensor:
            return torch.tensor(values, dtype=torch.float32, device=device)

        self._device = device
        self._targets, self._offsets = tensor(examples.targets), tensor(examples.offsets)
        self._weights = tensor(examples.weights / examples.weights.mean())
        self._sentiments = tensor(examples.sentiments)
        sentence_targets, taught = _sentence_targets(examples, sentence_counts)
        self._sentence_targets, self._taught = tensor(sentence_targets), torch.tensor(taught, device=device)

    def total(self, logits: torch.Tensor, batch: Batch) -> torch.Tensor:
        """The weighted sum over a batch, from logits of the shape (heads, windows, segments, 2)."""
        rows = torch.tensor([window.row for window in batch.windows], device=self._device)
        sizes, sentences = (torch.from_numpy(array).to(self._device) for array in (batch.sizes, batch.sentences))
        real, offsets = sizes > 0, self._offsets[rows]
        sarcasm = logits[..., SARCASM]

        def over_sentences(losses: torch.Tensor) -> torch.Tensor:
            return (losses * real).sum(-1) / real.sum(-1).sqrt()

        passage = _cross_entropy(sarcasm.masked_fill(~real, -math.inf).amax(-1) + offsets, self._targets[rows])
        targets = self._sentence_targets[sentences]
        from_labels = _cross_entropy(sarcasm + offsets[:, None], targets)
        sentence = over_sentences(torch.where(self._taught[rows, None], _distillation(sarcasm, targets), from_labels))
        sentiment = _cross_entropy((logits[..., SENTIMENT] * sizes).sum(-1) / sizes.sum(-1), self._sentiments[rows])
        by_head = passage + _SENTENCE_WEIGHT * sentence + _SENTIMENT_WEIGHT * sentiment

        losses = by_head[-1]
        if len(by_head) > 1:  # the early exits also learn to agree with the last layer
            agreement = over_sentences(disagreement(sarcasm[:-1], sarcasm[-1]))
            losses = losses + _EXITS_WEIGHT * (by_head[:-1] + _AGREEMENT_WEIGHT * agreement).mean(0)
        return (losses * self._weights[rows]).sum()
