"""Training a pooled encoder on weighted passages, as `default` and `best` do."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np
import torch

from deadpan.features.characters import Characters
from deadpan.features.cues import style_cues
from deadpan.features.pretrained import best_device
from deadpan.features.tokens import Window, WindowMaker, batches_by_tokens
from deadpan.models.arrays import pack
from deadpan.models.networks.pooled import Network
from deadpan.training import loop
from deadpan.training.examples import Examples
from deadpan.training.run import Run

WINDOW = 256

_LEAST_STEPS_PER_EPOCH = 20
_SORTED_TOGETHER = 4096  # windows: enough for little padding, few enough for batches to differ between epochs
_WARMUP = 0.06


class Batching(Protocol):
    @property
    def batch_tokens(self) -> int: ...
    @property
    def context_dropout(self) -> float: ...
    @property
    def restyle(self) -> float: ...


class Batch(NamedTuple):
    windows: list[Window]
    cues: torch.Tensor


class Pace(NamedTuple):
    encoder_rate: float
    head_rate: float
    seed: int
    identity: str  # of everything that decides the result


def _restyled(text: str, draws: np.ndarray, chance: float) -> str:
    """Corpora differ in whether they keep capitals and full stops. Varying both hides which one a text is from."""
    text = text.lower() if draws[0] < chance else text
    return text[:-1] if draws[1] < chance and text.endswith(".") and not text.endswith("..") else text


def epoch(examples: Examples, maker: WindowMaker, settings: Batching, rng: np.random.Generator) -> Iterator[Batch]:
    draws = rng.random((len(examples.passages), 3))
    texts = [_restyled(text, draw, settings.restyle) for text, draw in zip(examples.passages, draws, strict=True)]
    kept = draws[:, 2] >= settings.context_dropout
    windows = maker.windows(
        texts, [context if keep else "" for context, keep in zip(examples.contexts, kept, strict=True)]
    )
    cues = torch.from_numpy(style_cues(Characters(texts)))
    tokens = min(settings.batch_tokens, sum(len(window.ids) for window in windows) // _LEAST_STEPS_PER_EPOCH)
    shuffled = [windows[index] for index in rng.permutation(len(windows))]
    batches = [
        batch
        for start in range(0, len(shuffled), _SORTED_TOGETHER)
        for batch in batches_by_tokens(shuffled[start : start + _SORTED_TOGETHER], tokens)
    ]
    for index in rng.permutation(len(batches)):
        yield Batch(batches[index], cues[[window.row for window in batches[index]]])


def train(network: Network, examples: Examples, batches: list[Batch], pace: Pace, run: Run) -> None:
    device = best_device()
    network.to(device)
    targets, weights, offsets = (
        torch.tensor(values, dtype=torch.float32, device=device)
        for values in (examples.targets, examples.weights / examples.weights.mean(), examples.offsets)
    )
    # Dividing by one size for all batches gives a short text the same say as a long one.
    mean_size = sum(len(batch.windows) for batch in batches) / len(batches)

    def losses(batch: Batch) -> Iterator[torch.Tensor]:
        rows = [window.row for window in batch.windows]
        logits = network(batch.windows, batch.cues.to(device)) + offsets[rows]
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, targets[rows], weights[rows], reduction="sum"
        )
        yield total / mean_size

    groups = [{"params": network.encoder.parameters()}, {"params": network.head.parameters(), "lr": pace.head_rate}]
    optimiser = torch.optim.AdamW(groups, lr=pace.encoder_rate, weight_decay=0.01, fused=True)
    schedule = loop.Schedule(pace.seed, pace.identity, _WARMUP, decay=True, clip=1.0)
    loop.fit(network, optimiser, batches, losses, schedule, run)


def head_file(network: Network) -> bytes:
    return pack({"weights": network.head.weight[0].numpy(force=True), "bias": network.head.bias.numpy(force=True)})
