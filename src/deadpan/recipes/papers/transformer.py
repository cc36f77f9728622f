"""What the recipes that train a public encoder share."""

from typing import ClassVar

import numpy as np
import torch
from numpy.typing import NDArray

from deadpan.features.pretrained import Pretrained
from deadpan.models.manifest import Architecture, PublicEncoder
from deadpan.models.networks import pack_weights, use_threads
from deadpan.models.networks.papers.transformer import Transformer
from deadpan.models.runtimes.papers.transformer import WEIGHTS_FILE, cleaned
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.papers.paper import Count, Dropout, FoldedRows, Folds, pick
from deadpan.training.epochs import History, RowNumbers, Task
from deadpan.training.run import Run


class Settings(contract.Settings, frozen=True):
    HEAD: ClassVar[str]  # its name in `make_head`

    encoder: str = "google-bert/bert-base-uncased"
    revision: str | None = None
    length: Count = 128
    context: bool = False
    dropout: Dropout = 0.1
    folds: Folds = 10  # one is held out for validation
    mixed_precision: bool = True

    def reads_cleaned_text(self) -> bool:
        return False


def new_network(encoder: Pretrained, settings: Settings, run: Run) -> Transformer:
    """The pretrained encoder under a head with seeded random weights."""
    use_threads(run.threads)
    torch.manual_seed(settings.seed)
    return Transformer(encoder, settings.HEAD, settings.dropout, settings.length, settings.context)


def task_of(network: Transformer, rows: FoldedRows, validation: NDArray[np.bool_], settings: Settings) -> Task:
    """A task that runs the whole network on each row's text."""
    passages, contexts = rows.passages, rows.contexts
    if settings.reads_cleaned_text():
        passages = cleaned(passages)
        contexts = cleaned(contexts) if settings.context else contexts

    def logits(part: RowNumbers) -> torch.Tensor:
        found: torch.Tensor = network(pick(passages, part), pick(contexts, part))
        return found

    return Task(network, logits, rows.labels, rows.weights, validation, np.array([len(text) for text in passages]))


def changed_weights(network: Transformer, history: History) -> bytes:
    """The weights file. It leaves out what is still as in the public encoder."""
    weights = dict(network.named_parameters())
    return pack_weights({name: weights[name] for name in history.changed_weights})


def scorer_of(weights: bytes, encoder: Pretrained, settings: Settings, run: Run) -> Scorer:
    """The trained model, from what `changed_weights` gave."""
    options = {
        "encoder": encoder,
        "head": settings.HEAD,
        "length": settings.length,
        "context": settings.context,
        "clean": settings.reads_cleaned_text(),
    }
    architecture = Architecture(
        "transformer", options, ["encoder"], settings.passage_sharpness, PublicEncoder(*encoder)
    )
    return Scorer(architecture, {WEIGHTS_FILE: weights}, run.threads)
