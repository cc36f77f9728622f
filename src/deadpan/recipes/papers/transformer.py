"""What the recipes that train a public encoder share."""

import numpy as np
import torch
from numpy.typing import NDArray

from deadpan.features.pretrained import Pretrained
from deadpan.models.manifest import Architecture, PublicEncoder
from deadpan.models.networks import pack_weights, use_threads
from deadpan.models.networks.papers.transformer import Transformer
from deadpan.models.runtimes.papers.transformer import WEIGHTS_FILE
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.papers.paper import Count, Dropout, Folds, Rows, pick
from deadpan.training.epochs import Task, Trained
from deadpan.training.run import Run


class Settings(contract.Settings, frozen=True):
    encoder: str = "google-bert/bert-base-uncased"
    revision: str | None = None
    length: Count = 128
    context: bool = False
    dropout: Dropout = 0.1
    folds: Folds = 10  # one is held out for validation
    mixed_precision: bool = True


def start(encoder: Pretrained, head: str, settings: Settings, run: Run) -> Transformer:
    use_threads(run.threads)
    torch.manual_seed(settings.seed)
    return Transformer(encoder, head, settings.dropout, settings.length, settings.context)


def task_of(network: Transformer, rows: Rows, validation: NDArray[np.bool_]) -> Task:
    def logits(part: NDArray[np.intp]) -> torch.Tensor:
        found: torch.Tensor = network(pick(rows.passages, part), pick(rows.contexts, part))
        return found

    return Task(network, logits, rows.labels, rows.weights, validation, np.array(list(map(len, rows.passages))))


def changed_weights(network: Transformer, trained: Trained) -> bytes:
    weights = dict(network.named_parameters())
    return pack_weights({name: weights[name] for name in trained.changed})


def scorer_of(weights: bytes, encoder: Pretrained, head: str, settings: Settings, run: Run) -> Scorer:
    options = {"encoder": encoder, "head": head, "length": settings.length, "context": settings.context}
    architecture = Architecture(
        "transformer", options, ["encoder"], settings.passage_sharpness, PublicEncoder(*encoder)
    )
    return Scorer(architecture, {WEIGHTS_FILE: weights}, run.threads)
