"""Training the whole encoder of a Deadpan model further, on a user's labels."""

from typing import Annotated

import torch
from msgspec import Meta

from deadpan.corpora.corpus import TrainingData
from deadpan.errors import DeadpanError
from deadpan.models.manifest import Positive
from deadpan.models.runtimes.encoder import TOKENIZER_FILE, EncoderRuntime
from deadpan.recipes import contract
from deadpan.recipes.shipped import default
from deadpan.recipes.shipped.parent import Parent
from deadpan.training.restore import restore_network
from deadpan.training.run import Run


class Settings(default.Tuning, frozen=True):
    model: str = "default"
    epochs: Annotated[int, Meta(ge=1, le=100)] = 3
    learning_rate: Positive = 5e-5


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    parent = Parent(settings.model, run.threads)
    if not isinstance(parent.runtime, EncoderRuntime):
        raise DeadpanError(f"The model {settings.model!r} is an adapter, which fine-tune can't train. Use adapt.")
    torch.manual_seed(settings.seed)
    network = restore_network(parent.scorer.files, parent.runtime, settings.dropout)
    tokenizer = parent.scorer.files[TOKENIZER_FILE].decode()
    start = default.Start(network, tokenizer, parent.scorer.architecture.encoder, repr(parent.manifest.files))
    return parent.passed_on(default.tune(start, data, settings, run))
