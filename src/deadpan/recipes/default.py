"""How `default` is trained: a small encoder, fine-tuned whole and exported to int8 ONNX."""

import hashlib
from collections.abc import Iterator
from typing import Annotated, NamedTuple

import numpy as np
import torch
from msgspec import Meta

from deadpan.corpora.corpus import TrainingData
from deadpan.features.characters import Characters
from deadpan.features.cues import CUE_NAMES, style_cues
from deadpan.features.pretrained import best_device, pinned
from deadpan.features.tokens import Window, WindowMaker, batches_by_tokens
from deadpan.models.arrays import pack
from deadpan.models.manifest import Architecture, Positive, PublicEncoder, Share
from deadpan.models.runtimes.encoder import ENCODER_FILE, HEAD_FILE, TOKENIZER_FILE
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.examples import Examples, examples_of
from deadpan.training import loop
from deadpan.training.export import export_encoder
from deadpan.training.network import Network, load_pretrained
from deadpan.training.run import Run

_WINDOW = 256
_LEAST_STEPS_PER_EPOCH = 20
_SORTED_TOGETHER = 4096  # windows: enough for little padding, few enough for batches to differ between epochs
_RANGE_SAMPLE = 1000


class Tuning(contract.Settings, frozen=True):
    epochs: Annotated[int, Meta(ge=1, le=100)] = 2
    learning_rate: Positive = 1e-4
    batch_tokens: Annotated[int, Meta(ge=1)] = 2048
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    context_dropout: Share = 0.5
    restyle: Share = 0.15


class Settings(Tuning, frozen=True):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None


class Start(NamedTuple):
    network: Network
    tokenizer: str
    encoder: PublicEncoder | None
    identity: str = ""  # of the starting weights, where the settings don't fix them


class _Batch(NamedTuple):
    windows: list[Window]
    cues: torch.Tensor


def _restyled(text: str, draws: np.ndarray, chance: float) -> str:
    """Corpora differ in whether they keep capitals and full stops. Varying both hides which one a text is from."""
    text = text.lower() if draws[0] < chance else text
    return text[:-1] if draws[1] < chance and text.endswith(".") and not text.endswith("..") else text


def _epoch(examples: Examples, maker: WindowMaker, settings: Tuning, rng: np.random.Generator) -> Iterator[_Batch]:
    draws = rng.random((len(examples.passages), 3))
    texts = [_restyled(text, draw, settings.restyle) for text, draw in zip(examples.passages, draws, strict=True)]
    kept = draws[:, 2] >= settings.context_dropout
    windows = maker.windows(
        texts, [context if keep else "" for context, keep in zip(examples.contexts, kept, strict=True)]
    )
    cues = torch.from_numpy(style_cues(Characters(texts)))
    tokens = min(settings.batch_tokens, sum(len(window.ids) for window in windows) // _LEAST_STEPS_PER_EPOCH)
    shuffled = [windows[index] for index in rng.permutation(len(windows))]
    batches = [
        batch
        for start in range(0, len(shuffled), _SORTED_TOGETHER)
        for batch in batches_by_tokens(shuffled[start : start + _SORTED_TOGETHER], tokens)
    ]
    for index in rng.permutation(len(batches)):
        yield _Batch(batches[index], cues[[window.row for window in batches[index]]])


def _train(
    network: Network, examples: Examples, batches: list[_Batch], settings: Tuning, identity: str, run: Run
) -> None:
    device = best_device()
    network.to(device)
    labels, weights, offsets = (
        torch.tensor(values, dtype=torch.float32, device=device)
        for values in (examples.labels, examples.weights / examples.weights.mean(), examples.offsets)
    )
    # Dividing by one size for all batches gives a short text the same say as a long one.
    mean_size = sum(len(batch.windows) for batch in batches) / len(batches)

    def losses(batch: _Batch) -> Iterator[torch.Tensor]:
        rows = [window.row for window in batch.windows]
        logits = network(batch.windows, batch.cues.to(device)) + offsets[rows]
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            logits, labels[rows], weights[rows], reduction="sum"
        )
        yield total / mean_size

    groups = [
        {"params": network.encoder.parameters()},
        {"params": network.head.parameters(), "lr": 5 * settings.learning_rate},
    ]
    optimiser = torch.optim.AdamW(groups, lr=settings.learning_rate, weight_decay=0.01, fused=True)
    loop.fit(
        network, optimiser, batches, losses, loop.Schedule(settings.seed, identity, 0.06, decay=True, clip=1.0), run
    )


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    torch.manual_seed(settings.seed)
    encoder = pinned(settings.encoder, settings.revision)
    network, tokenizer = load_pretrained(encoder, settings.dropout)
    return tune(Start(network, tokenizer, PublicEncoder(*encoder)), data, settings, run)


def tune(start: Start, data: TrainingData, settings: Tuning, run: Run) -> contract.Fitted:
    network, tokenizer, encoder, _ = start
    data = data.with_development(settings.seed)
    examples = examples_of(data.train)
    if run.threads:
        torch.set_num_threads(run.threads)
    window = min(_WINDOW, network.encoder.config.max_position_embeddings)
    maker = WindowMaker(tokenizer, window, parallel=run.threads is None)
    rng = np.random.default_rng(settings.seed)
    batches = [batch for _ in range(settings.epochs) for batch in _epoch(examples, maker, settings, rng)]
    identity = repr([settings, start.identity, [(corpus.sha256(), corpus.weight) for corpus in data.train]])
    _train(network, examples, batches, settings, hashlib.sha256(identity.encode()).hexdigest(), run)

    run.progress("Exporting", 0, 1)
    head = {"weights": network.head.weight[0].numpy(force=True), "bias": network.head.bias.numpy(force=True)}
    files = {
        ENCODER_FILE: export_encoder(network, [batch.windows[0] for batch in batches[-_RANGE_SAMPLE:]], window),
        TOKENIZER_FILE: tokenizer.encode(),
        HEAD_FILE: pack(head),
    }
    run.progress("Exporting", 1, 1)
    architecture = Architecture(
        "encoder", {"window": window}, ["pooled", *CUE_NAMES], settings.passage_sharpness, encoder
    )
    return contract.fitted_on(data, Scorer(architecture, files, run.threads))
