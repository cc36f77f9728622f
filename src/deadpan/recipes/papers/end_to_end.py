"""Encoders fine-tuned whole: Šandor and Bagić Babac's `bert`, and HYSARD's baseline `roberta-large`."""

from dataclasses import replace
from typing import Annotated, ClassVar, NamedTuple

import numpy as np
import torch
from msgspec import Meta

from deadpan.corpora.corpus import TrainingData
from deadpan.features.pretrained import Pretrained, pinned
from deadpan.models.manifest import Positive, Share
from deadpan.recipes import contract
from deadpan.recipes.papers import transformer
from deadpan.recipes.papers.paper import Count, FoldedRows, Folds
from deadpan.training.epochs import EpochPlan, History, fit_epochs
from deadpan.training.loop import Schedule
from deadpan.training.run import Run


class _EndToEnd(transformer.Settings, frozen=True):
    epochs: Count = 3
    batch_size: Count = 32
    rows_per_pass: Count = 16
    learning_rate: Positive = 2e-5


class Bert(_EndToEnd, frozen=True):
    HEAD: ClassVar[str] = "bert"

    clean: bool = True  # read the comment as the paper does: lemmas, without punctuation or stop words

    def reads_cleaned_text(self) -> bool:
        return self.clean


class RobertaLarge(_EndToEnd, frozen=True):
    HEAD: ClassVar[str] = "roberta-large"

    encoder: str = "FacebookAI/roberta-large"
    epochs: Count = 4
    folds: Folds = 5
    fold_runs: Count = 5  # how many of the folds take a turn as the validation set
    weight_decay: Annotated[float, Meta(ge=0)] = 0.01
    warmup: Share = 0.1
    clip: Positive = 1.0
    patience: Count = 2


class _FoldResult(NamedTuple):
    fold: int  # the one that was held out
    weights: bytes
    history: History


def _train(rows: FoldedRows, fold: int, encoder: Pretrained, settings: _EndToEnd, run: Run) -> _FoldResult:
    network = transformer.new_network(encoder, settings, run)
    validation = rows.folds == fold
    task = transformer.task_of(network, rows, validation, settings)
    plan = EpochPlan(settings.epochs, settings.batch_size, settings.rows_per_pass)
    schedule = Schedule(settings.seed, rows.identity(encoder.version), mixed_precision=settings.mixed_precision)
    weight_decay = 0.0  # which makes AdamW plain Adam
    if isinstance(settings, RobertaLarge):
        class_sizes = np.bincount(rows.labels[~validation])
        class_weights = class_sizes.sum() / (2 * class_sizes)
        task = replace(task, weights=task.weights * class_weights[rows.labels.astype(int)])
        plan = replace(plan, watch="f1", patience=settings.patience)
        schedule = replace(schedule, warmup=settings.warmup, decay=True, clip=settings.clip)
        weight_decay = settings.weight_decay
    optimiser = torch.optim.AdamW(network.parameters(), settings.learning_rate, weight_decay=weight_decay, fused=True)
    history = fit_epochs(task, plan, optimiser, schedule, run.part(fold))
    return _FoldResult(fold, transformer.changed_weights(network, history), history)


def fit(data: TrainingData, settings: _EndToEnd, run: Run) -> contract.Fitted:
    """Trains one network, or for `roberta-large` one for each fold, of which the best is kept."""
    rows = FoldedRows(data, settings, settings.folds)
    encoder = pinned(settings.encoder, settings.revision)
    fold_runs = min(settings.fold_runs, settings.folds) if isinstance(settings, RobertaLarge) else 1
    # A generator, so that only the best weights so far stay in memory.
    results = (_train(rows, fold, encoder, settings, run) for fold in range(fold_runs))
    best = max(results, key=lambda result: result.history.best_score)
    scorer = transformer.scorer_of(best.weights, encoder, settings, run)
    return rows.validated(scorer, rows.folds == best.fold, curves=best.history.curves)
