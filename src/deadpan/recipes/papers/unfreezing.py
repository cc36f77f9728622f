"""The three recipes of the gradual-unfreezing paper."""

from dataclasses import replace
from typing import Annotated, ClassVar

import torch
from msgspec import Meta

from deadpan.corpora.corpus import TrainingData
from deadpan.features.papers.embeddings import embeddings
from deadpan.features.pretrained import pinned
from deadpan.models.manifest import Positive
from deadpan.models.networks.papers.transformer import Transformer
from deadpan.recipes import contract
from deadpan.recipes.papers import transformer
from deadpan.recipes.papers.frozen_states import FrozenStates
from deadpan.recipes.papers.paper import Count, Dropout, FoldedRows
from deadpan.training.epochs import EpochPlan, RowNumbers, fit_epochs
from deadpan.training.loop import Schedule
from deadpan.training.run import Run


class FrozenHead(transformer.Settings, frozen=True):
    HEAD: ClassVar[str] = "frozen-head"

    length: Count = 512
    dropout: Dropout = 0.3
    epochs: Count = 50
    batch_size: Count = 16
    rows_per_pass: Count = 8
    patience: Count = 5
    head_rate: Positive = 1e-3

    def open_layers(self, epoch: int) -> int:
        """How many of the encoder's top layers learn in an epoch. Epochs count from 0."""
        return 0


class UnfreezeLast(FrozenHead, frozen=True):
    HEAD: ClassVar[str] = "unfreeze-last"

    encoder_rate: Positive = 2e-5
    head_epochs: Annotated[int, Meta(ge=0)] = 2  # before the first layer opens
    layers: Count = 3

    def open_layers(self, epoch: int) -> int:
        return min(max(epoch + 1 - self.head_epochs, 0), self.layers)


class GradualUnfreeze(FrozenHead, frozen=True):
    HEAD: ClassVar[str] = "gradual-unfreeze"

    patience: Count = 6
    encoder_rate: Positive = 2e-5
    extractor_rate: Positive = 5e-4
    interval: Count = 6  # epochs from one layer's opening to the next
    plateau: Count = 2  # epochs without a gain after which learning rates halve

    def open_layers(self, epoch: int) -> int:
        return epoch // self.interval


def _optimiser(network: Transformer, settings: FrozenHead) -> torch.optim.Optimizer:
    extractor, classifier = network.head
    groups = [{"params": classifier.parameters(), "lr": settings.head_rate}]
    if isinstance(settings, UnfreezeLast | GradualUnfreeze):
        groups.append({"params": network.layers.parameters(), "lr": settings.encoder_rate})
    if isinstance(settings, GradualUnfreeze):
        groups.append({"params": extractor.parameters(), "lr": settings.extractor_rate})
    return torch.optim.Adam(groups, fused=True)


def fit(data: TrainingData, settings: FrozenHead, run: Run) -> contract.Fitted:
    """Trains the head, and the encoder's layers from the top down as `settings` opens them."""
    rows = FoldedRows(data, settings, settings.folds)
    encoder = pinned(settings.encoder, settings.revision)
    # While no layer is open, the head needs only one vector for each text. Those are cached on disk between runs.
    vectors = None
    if not settings.context and not settings.open_layers(0):
        vectors = torch.from_numpy(embeddings(encoder, rows.passages, "first", settings.length))
    network = transformer.new_network(encoder, settings, run)
    frozen_states = FrozenStates(network, rows, run)

    def logits(part: RowNumbers) -> torch.Tensor:
        if vectors is None or network.frozen_layers < len(network.layers):
            return frozen_states.logits(part)
        found: torch.Tensor = network.head(vectors[part].to(network.encoder.device))
        return found

    def open_layers(epoch: int) -> int:
        count = min(settings.open_layers(epoch), len(network.layers))
        network.open_layers(count)
        return count

    task = replace(transformer.task_of(network, rows, rows.folds == 0, settings), logits=logits)
    plan = EpochPlan(
        settings.epochs,
        settings.batch_size,
        settings.rows_per_pass,
        watch="loss",
        patience=settings.patience,
        open_layers=open_layers,
    )
    schedule = Schedule(settings.seed, rows.identity(encoder.version), mixed_precision=settings.mixed_precision)
    if isinstance(settings, GradualUnfreeze):
        plan = replace(plan, plateau=settings.plateau, layers_must_gain=True)
        schedule = replace(schedule, warmup=1 / settings.epochs)
    elif not isinstance(settings, UnfreezeLast):
        schedule = replace(schedule, decay=True)
    history = fit_epochs(task, plan, _optimiser(network, settings), schedule, run)
    scorer = transformer.scorer_of(transformer.changed_weights(network, history), encoder, settings, run)
    return rows.validated(scorer, task.validation, curves=history.curves)
