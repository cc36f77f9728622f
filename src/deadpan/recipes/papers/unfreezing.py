"""The three recipes of the gradual-unfreezing paper."""

from dataclasses import replace
from typing import Annotated, ClassVar

import numpy as np
import torch
from msgspec import Meta
from numpy.typing import NDArray

from deadpan.corpora.corpus import TrainingData
from deadpan.features.papers.embeddings import embeddings
from deadpan.features.pretrained import pinned
from deadpan.models.manifest import Positive
from deadpan.recipes import contract
from deadpan.recipes.papers import transformer
from deadpan.recipes.papers.paper import Count, Dropout, Rows
from deadpan.training.epochs import Plan, fit_epochs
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
        """Epochs count from 0."""
        return 0


class UnfreezeLast(FrozenHead, frozen=True):
    HEAD: ClassVar[str] = "unfreeze-last"

    encoder_rate: Positive = 2e-5
    head_epochs: Annotated[int, Meta(ge=0)] = 2
    layers: Count = 3

    def open_layers(self, epoch: int) -> int:
        return min(max(epoch + 1 - self.head_epochs, 0), self.layers)


class GradualUnfreeze(FrozenHead, frozen=True):
    HEAD: ClassVar[str] = "gradual-unfreeze"

    patience: Count = 6
    encoder_rate: Positive = 2e-5
    extractor_rate: Positive = 5e-4
    interval: Count = 6
    plateau: Count = 2

    def open_layers(self, epoch: int) -> int:
        return epoch // self.interval


def fit(data: TrainingData, settings: FrozenHead, run: Run) -> contract.Fitted:
    rows, encoder = Rows(data, settings, settings.folds), pinned(settings.encoder, settings.revision)
    frozen = None
    if not settings.context and not settings.open_layers(0):
        frozen = torch.from_numpy(embeddings(encoder, rows.passages, "first", settings.length))
    network = transformer.start(encoder, settings.HEAD, settings, run)
    whole = transformer.task_of(network, rows, rows.folds == 0)

    def logits(part: NDArray[np.intp]) -> torch.Tensor:
        if frozen is None or next(network.layers[-1].parameters()).requires_grad:
            return whole.logits(part)
        found: torch.Tensor = network.head(frozen[part].to(network.encoder.device))
        return found

    def open_layers(epoch: int) -> int:
        network.open_layers(count := min(settings.open_layers(epoch), len(network.layers)))
        return count

    plan = Plan(
        settings.epochs, settings.batch_size, settings.rows_per_pass, "loss", settings.patience, None, open_layers
    )
    schedule = Schedule(settings.seed, rows.identity(encoder.version), mixed_precision=settings.mixed_precision)
    groups = [{"params": network.head[1].parameters(), "lr": settings.head_rate}]
    if isinstance(settings, UnfreezeLast | GradualUnfreeze):
        groups.append({"params": network.layers.parameters(), "lr": settings.encoder_rate})
    else:
        schedule = replace(schedule, decay=True)
    if isinstance(settings, GradualUnfreeze):
        groups.append({"params": network.head[0].parameters(), "lr": settings.extractor_rate})
        plan, schedule = replace(plan, plateau=settings.plateau), replace(schedule, warmup=1 / settings.epochs)
    trained = fit_epochs(replace(whole, logits=logits), plan, torch.optim.Adam(groups, fused=True), schedule, run)
    scorer = transformer.scorer_of(transformer.changed_weights(network, trained), encoder, settings.HEAD, settings, run)
    return rows.validated(scorer, whole.validation, curves=trained.curves)
