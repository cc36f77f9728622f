"""Šandor and Bagić Babac's BiLSTM, on the cleaned comment alone or with their numeric features."""

import json

import numpy as np
import torch

from deadpan.corpora.corpus import TrainingData
from deadpan.features.papers import sandor
from deadpan.features.pretrained import best_device
from deadpan.models.manifest import Architecture, Positive
from deadpan.models.networks import pack_weights, use_threads
from deadpan.models.networks.papers.small import BiLstm
from deadpan.models.runtimes.papers.bilstm import WEIGHTS_FILE, WORDS_FILE
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.papers.paper import Count, FoldedRows, Folds, pick
from deadpan.training.epochs import EpochPlan, Task, fit_epochs
from deadpan.training.loop import Schedule
from deadpan.training.run import Run


class Plain(contract.Settings, frozen=True):
    epochs: Count = 10
    batch_size: Count = 32
    learning_rate: Positive = 1e-3
    length: Count = 250
    folds: Folds = 10  # one is held out, for the curves and the model card


class WithFeatures(Plain, frozen=True):
    metadata: bool = False


def fit(data: TrainingData, settings: Plain, run: Run) -> contract.Fitted:
    """Trains for all the epochs, as the paper does, with no early stopping."""
    rows = FoldedRows(data, settings, settings.folds)
    validation = rows.folds == 0
    cleaned = sandor.cleaned(rows.passages)
    words = sorted({word for text in pick(cleaned, np.flatnonzero(~validation)) for word in text.split()})
    values = np.empty((len(cleaned), 0), dtype=np.float32)
    names, metadata = ["comment"], False
    if isinstance(settings, WithFeatures):
        metadata = settings.metadata
        values = sandor.numbers(rows.passages, rows.contexts, rows.metadata(metadata))
        names += sandor.number_names(metadata)
    scaling = sandor.Scaling.fit(values[~validation])
    numbers = torch.from_numpy(scaling.apply(values))

    use_threads(run.threads)
    torch.manual_seed(settings.seed)
    network = BiLstm(words, numbers.shape[1], settings.length).to(best_device())
    task = Task(
        network, lambda part: network(pick(cleaned, part), numbers[part]), rows.labels, rows.weights, validation
    )
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, fused=True)
    # So small a network gains no speed from half precision.
    schedule = Schedule(settings.seed, rows.identity(), mixed_precision=False)
    history = fit_epochs(task, EpochPlan(settings.epochs, settings.batch_size), optimiser, schedule, run)

    weights = network.state_dict() | {name: torch.from_numpy(array) for name, array in scaling._asdict().items()}
    files = {WEIGHTS_FILE: pack_weights(weights), WORDS_FILE: json.dumps(words).encode()}
    options = {"metadata": metadata, "length": settings.length}
    architecture = Architecture("bilstm", options, names, settings.passage_sharpness)
    return rows.validated(Scorer(architecture, files, run.threads), validation, curves=history.curves)
