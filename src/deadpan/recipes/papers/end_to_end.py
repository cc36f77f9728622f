"""Encoders fine-tuned whole: Šandor and Bagić Babac's `bert`, and HYSARD's baseline `roberta-large`."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import torch
from msgspec import Meta

from deadpan.corpora.corpus import TrainingData
from deadpan.features.pretrained import Pretrained, pinned
from deadpan.models.manifest import Positive, Share
from deadpan.recipes import contract
from deadpan.recipes.papers import transformer
from deadpan.recipes.papers.paper import Count, Folds, Rows
from deadpan.training.epochs import Plan, Trained, fit_epochs
from deadpan.training.loop import Schedule
from deadpan.training.run import Run


class Bert(transformer.Settings, frozen=True):
    epochs: Count = 3
    batch_size: Count = 32
    rows_per_pass: Count = 16
    learning_rate: Positive = 2e-5


class RobertaLarge(Bert, frozen=True):
    encoder: str = "FacebookAI/roberta-large"
    epochs: Count = 4
    folds: Folds = 5
    fold_runs: Count = 5  # how many of the folds take a turn as the validation set
    weight_decay: Annotated[float, Meta(ge=0)] = 0.01
    warmup: Share = 0.1
    clip: Positive = 1.0
    patience: Count = 2


def _train(rows: Rows, fold: int, encoder: Pretrained, head: str, settings: Bert, run: Run) -> tuple[bytes, Trained]:
    network = transformer.start(encoder, head, settings, run)
    task = transformer.task_of(network, rows, validation := rows.folds == fold)
    plan = Plan(settings.epochs, settings.batch_size, settings.rows_per_pass)
    schedule = Schedule(settings.seed, rows.identity(encoder.version), mixed_precision=settings.mixed_precision)
    decay = 0.0  # with which AdamW is Adam
    if isinstance(settings, RobertaLarge):
        sizes = np.bincount(rows.labels[~validation])
        task = replace(task, weights=task.weights * (sizes.sum() / (2 * sizes))[rows.labels.astype(int)])
        plan = replace(plan, watch="f1", patience=settings.patience)
        schedule = replace(schedule, warmup=settings.warmup, decay=True, clip=settings.clip)
        decay = settings.weight_decay
    optimiser = torch.optim.AdamW(network.parameters(), settings.learning_rate, weight_decay=decay, fused=True)
    trained = fit_epochs(task, plan, optimiser, schedule, run.part(fold))
    return transformer.changed_weights(network, trained), trained


def fit(data: TrainingData, settings: Bert, run: Run) -> contract.Fitted:
    rows, encoder = Rows(data, settings, settings.folds), pinned(settings.encoder, settings.revision)
    head, runs = ("roberta-large", settings.fold_runs) if isinstance(settings, RobertaLarge) else ("bert", 1)
    results = ((fold, *_train(rows, fold, encoder, head, settings, run)) for fold in range(min(runs, settings.folds)))
    fold, weights, trained = max(results, key=lambda result: result[2].best)
    scorer = transformer.scorer_of(weights, encoder, head, settings, run)
    return rows.validated(scorer, rows.folds == fold, curves=trained.curves)
