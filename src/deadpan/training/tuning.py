"""Training a pooled encoder on weighted passages, as `default` and `best` do."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from deadpan.features.pretrained import best_device
from deadpan.features.tokens import WindowMaker
from deadpan.models.arrays import pack
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.head import exit_prefix
from deadpan.text.sentences import split_sentences
from deadpan.training import loop
from deadpan.training.batches import Batch, Batching, epoch
from deadpan.training.examples import Examples
from deadpan.training.losses import Loss
from deadpan.training.run import Run

WINDOW = 256

_WARMUP = 0.06


class Optimisation(NamedTuple):
    encoder_rate: float
    head_rate: float
    seed: int
    identity: str  # of everything that decides the result


class Epochs(NamedTuple):
    batches: list[Batch]
    sentence_counts: list[int]  # in each example


def epochs_of(examples: Examples, maker: WindowMaker, settings: Batching, count: int, seed: list[int]) -> Epochs:
    """The batches of `count` passes over the examples, in the order in which they are learned."""
    split, rng = list(map(split_sentences, examples.passages)), np.random.default_rng(seed)
    batches = [batch for _ in range(count) for batch in epoch(examples, split, maker, settings, rng)]
    return Epochs(batches, list(map(len, split)))


def train(network: Network, examples: Examples, epochs: Epochs, optimisation: Optimisation, run: Run) -> None:
    """Takes a step for each batch, on a GPU if there is one."""
    device = best_device()
    network.to(device)
    loss = Loss(examples, epochs.sentence_counts, device)
    # Dividing by one size for all batches gives a short text the same say as a long one.
    mean_size = sum(len(batch.windows) for batch in epochs.batches) / len(epochs.batches)

    def losses(batch: Batch) -> Iterator[torch.Tensor]:
        yield loss.total(network(batch.windows, torch.from_numpy(batch.cues).to(device)), batch) / mean_size

    groups = [
        {"params": network.encoder.parameters(), "lr": optimisation.encoder_rate},
        {"params": network.heads.parameters(), "lr": optimisation.head_rate},
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
    schedule = loop.Schedule(optimisation.seed, optimisation.identity, _WARMUP, decay=True, clip=1.0)
    loop.fit(network, optimiser, epochs.batches, losses, schedule, run)


def head_file(network: Network, with_sentiment: bool) -> bytes:
    """The heads of the early exits and of the last layer. An untrained sentiment output must be left out."""
    *exits, last = (head.as_arrays(with_sentiment) for head in network.heads)
    arrays = last.arrays()
    for number, head in enumerate(exits):
        arrays |= head.arrays(exit_prefix(number))
    return pack(arrays)
