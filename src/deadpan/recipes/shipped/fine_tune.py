"""Training the whole encoder of a Deadpan model further, on a user's labels."""

from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
import torch
from msgspec import Meta, field

from deadpan.corpora.corpus import TrainingData
from deadpan.errors import DeadpanError
from deadpan.models.checksum import model_checksum
from deadpan.models.manifest import Positive, Share
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.encoder import TOKENIZER_FILE, EncoderRuntime
from deadpan.recipes import contract
from deadpan.recipes.shipped import default
from deadpan.recipes.shipped.parent import Parent
from deadpan.stats.odds import sigmoid
from deadpan.training.averaging import Ancestor
from deadpan.training.examples import Examples
from deadpan.training.mining import without_easy
from deadpan.training.restore import restore_encoder
from deadpan.training.run import Run


class Settings(default.Tuning, frozen=True):
    model: str = "default"
    epochs: Annotated[int, Meta(ge=1, le=100)] = 3
    learning_rate: Positive = 5e-5
    easy_below: float | None = None
    averaged_with: dict[str, Share] = field(default_factory=dict)  # by model


def _prepared(parent: Parent, settings: Settings, examples: Examples) -> Examples:
    if settings.easy_below is not None:
        examples = without_easy(examples, parent.scorer, settings.easy_below, settings.seed)
    if parent.runtime.head.sentiment_weights is None or examples.has_sentiments:
        return examples
    # A user's labels say nothing of sentiment. That output would drift, so it learns what the parent says.
    outputs = parent.scorer.outputs(examples.passages, examples.contexts, sentiment=True)
    return replace(examples, sentiments=sigmoid(np.asarray(outputs.sentiment_logits)))


def _restored(parent: Parent, name: str, settings: Settings) -> Network:
    if not isinstance(parent.runtime, EncoderRuntime):
        raise DeadpanError(f"The model {name!r} is an adapter, which fine-tune can't train. Use adapt.")
    encoder = restore_encoder(parent.scorer, parent.runtime, settings.dropout)
    network = Network(encoder, default.exit_layers(settings, encoder.config.num_hidden_layers))
    parents_heads = parent.runtime.exit_heads | {network.head_layers[-1]: parent.runtime.head}
    for layer, head in zip(network.head_layers, network.heads, strict=True):
        if layer in parents_heads:
            head.start_from(parents_heads[layer])
    return network


def _ancestor(model: Parent, name: str, parent: Parent, settings: Settings) -> Ancestor:
    """Its encoder and last head. The early exits are fitted again after averaging."""
    if model.scorer.files.get(TOKENIZER_FILE) != parent.scorer.files[TOKENIZER_FILE]:
        raise DeadpanError(f"To be averaged with it, {name!r} must have the same encoder as {settings.model!r}.")
    network = _restored(model, name, settings)
    last = f"heads.{len(network.heads) - 1}"
    weights = dict(network.encoder.named_parameters("encoder"))
    weights |= network.heads[-1].sarcasm.named_parameters(f"{last}.sarcasm")
    if model.runtime.head.sentiment_weights is not None:
        weights |= network.heads[-1].sentiment.named_parameters(f"{last}.sentiment")
    return Ancestor(weights, settings.averaged_with[name])


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    if sum(settings.averaged_with.values()) >= 1:
        raise DeadpanError("The shares in averaged_with must add up to less than 1, or nothing is learned.")
    parent = Parent(settings.model, run.threads)
    torch.manual_seed(settings.seed)
    network = _restored(parent, settings.model, settings)
    others = {name: Parent(name, run.threads) for name in settings.averaged_with}
    ancestors = [_ancestor(model, name, parent, settings) for name, model in others.items()]
    tokenizer = parent.scorer.files[TOKENIZER_FILE].decode()
    public, identity = parent.scorer.architecture.encoder, model_checksum(parent.manifest)
    start = default.Start(network, tokenizer, public, identity, partial(_prepared, parent, settings), ancestors)
    fitted = default.tune(start, data, settings, run)
    for model in others.values():
        fitted = model.credited(fitted)
    return parent.passed_on(fitted)
