"""Averaging a fine-tuned network with its ancestors (Wortsman et al. 2022), which keeps more of what they knew."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from deadpan.models.networks.pooled import Network
from deadpan.training import loop
from deadpan.training.batches import Batch
from deadpan.training.losses import disagreement
from deadpan.training.run import Run

_EXIT_BATCHES = 250
_EXIT_EPOCHS = 4
_EXIT_RATE = 1e-3


class Ancestor(NamedTuple):
    weights: dict[str, torch.Tensor]  # those that it has, by their names in the network
    share: float


class _Sentences(NamedTuple):
    vectors: list[torch.Tensor]  # for each head
    cues: torch.Tensor


@torch.no_grad()
def average(network: Network, ancestors: Sequence[Ancestor]) -> None:
    """Where an ancestor lacks a weight, the network's own takes that share too."""
    for name, weight in network.named_parameters():
        moves = [share * (weights[name].to(weight.device) - weight) for weights, share in ancestors if name in weights]
        weight.add_(sum(moves))


@torch.no_grad()
def _encoded(network: Network, batch: Batch) -> _Sentences:
    vectors = network.vectors(batch.windows)
    real, cues = (torch.from_numpy(array).to(vectors[0].device) for array in (batch.sizes > 0, batch.cues))
    return _Sentences([own[real] for own in vectors], cues[real])


def refit_exits(network: Network, batches: Sequence[Batch], seed: int) -> None:
    """Averaging moves the states that the early exits read, so they learn again to agree with the last layer."""
    exits, last = network.heads[:-1], network.heads[-1]
    if not exits:
        return
    encoded = [_encoded(network, batch) for batch in batches[-_EXIT_BATCHES:]]
    mean_size = sum(len(batch.cues) for batch in encoded) / len(encoded)

    def losses(batch: _Sentences) -> Iterator[torch.Tensor]:
        early = torch.stack([head(own, batch.cues) for head, own in zip(exits, batch.vectors[:-1], strict=True)])
        yield disagreement(early, last(batch.vectors[-1], batch.cues)).sum() / mean_size

    optimiser = torch.optim.AdamW(exits.parameters(), lr=_EXIT_RATE)
    schedule = loop.Schedule(seed, "exits", warmup=0.05, decay=True, mixed_precision=False)
    loop.fit(exits, optimiser, encoded * _EXIT_EPOCHS, losses, schedule, Run())
