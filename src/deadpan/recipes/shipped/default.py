"""How `default` and `open` are trained: a small encoder, fine-tuned whole and exported to int8 ONNX."""

from collections.abc import Callable, Sequence
from typing import Annotated, NamedTuple

import torch
from msgspec import Meta, to_builtins

from deadpan.corpora.corpus import TrainingData
from deadpan.errors import DeadpanError
from deadpan.features.cues import CUE_NAMES
from deadpan.features.pretrained import pinned
from deadpan.features.tokens import WindowMaker
from deadpan.fingerprint import fingerprint
from deadpan.models.manifest import Architecture, Exit, Positive, PublicEncoder, Share
from deadpan.models.networks import use_threads
from deadpan.models.networks.export import export_encoder, input_ranges
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.encoder import TOKENIZER_FILE
from deadpan.models.runtimes.head import HEAD_FILE
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.shipped import distil
from deadpan.training import averaging, tuning
from deadpan.training.examples import Examples
from deadpan.training.network import load_pretrained
from deadpan.training.run import Run

_RANGE_SAMPLE = 1000
_HEAD_SPEED = 5  # times the encoder's learning rate


class Tuning(distil.Settings, frozen=True):
    epochs: Annotated[int, Meta(ge=1, le=100)] = 2
    learning_rate: Positive = 1e-4
    batch_tokens: Annotated[int, Meta(ge=1)] = 2048
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    context_dropout: Share = 0.5
    restyle: Share = 0.15
    passage_sharpness: Positive = contract.SENTENCE_MODEL_SHARPNESS
    exits: tuple[Exit, ...] = ()


class Settings(Tuning, frozen=True):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None


class Start(NamedTuple):
    network: Network
    tokenizer: str
    encoder: PublicEncoder | None
    identity: str = ""  # of the starting weights, where the settings don't fix them
    prepare: Callable[[Examples], Examples] = lambda examples: examples  # a last change to what is learned
    ancestors: Sequence[averaging.Ancestor] = ()  # to average with, after training


def exit_layers(settings: Tuning, depth: int) -> list[int]:
    """The layers after which a text may leave an encoder of that depth."""
    layers = [exit.layer for exit in settings.exits]
    if layers != sorted(set(layers)) or max(layers, default=0) >= depth:
        raise DeadpanError(f"The encoder has {depth} layers, so the exits' layers must rise and stay below {depth}.")
    return layers


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    torch.manual_seed(settings.seed)
    public = pinned(settings.encoder, settings.revision)
    encoder, tokenizer = load_pretrained(public, settings.dropout)
    network = Network(encoder, exit_layers(settings, encoder.config.num_hidden_layers))
    return tune(Start(network, tokenizer, PublicEncoder(*public)), data, settings, run)


def tune(start: Start, data: TrainingData, settings: Tuning, run: Run) -> contract.Fitted:
    """Trains the whole network, and exports it."""
    network = start.network
    training = distil.training_set(data.with_development(settings.seed), settings, run)
    examples = start.prepare(training.examples)
    use_threads(run.threads)
    window = min(tuning.WINDOW, network.encoder.config.max_position_embeddings)
    maker = WindowMaker(start.tokenizer, window, parallel=run.threads is None)
    epochs = tuning.epochs_of(examples, maker, settings, settings.epochs, [settings.seed])
    identity = fingerprint(settings, start.identity, training.identity)
    rate = settings.learning_rate
    tuning.train(network, examples, epochs, tuning.Optimisation(rate, _HEAD_SPEED * rate, settings.seed, identity), run)
    if start.ancestors:
        run.progress("Averaging", 0, 1)
        averaging.average(network, start.ancestors)
        averaging.refit_exits(network, epochs.batches, settings.seed)

    run.progress("Exporting", 0, 1)
    ranges = input_ranges(network, [batch.windows[0] for batch in epochs.batches[-_RANGE_SAMPLE:]])
    graphs = export_encoder(network, ranges, window)
    head = tuning.head_file(network, examples.has_sentiments)
    files = {**graphs, TOKENIZER_FILE: start.tokenizer.encode(), HEAD_FILE: head}
    run.progress("Exporting", 1, 1)
    options = {"window": window, "sentences": True, "graphs": len(graphs), "exits": to_builtins(list(settings.exits))}
    architecture = Architecture("encoder", options, ["pooled", *CUE_NAMES], settings.passage_sharpness, start.encoder)
    return training.learned_by(Scorer(architecture, files, run.threads))
