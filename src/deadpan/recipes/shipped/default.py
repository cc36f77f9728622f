"""How `default` is trained: a small encoder, fine-tuned whole and exported to int8 ONNX."""

import hashlib
from typing import Annotated, NamedTuple

import numpy as np
import torch
from msgspec import Meta

from deadpan.corpora.corpus import TrainingData
from deadpan.features.cues import CUE_NAMES
from deadpan.features.pretrained import pinned
from deadpan.features.tokens import WindowMaker
from deadpan.models.manifest import Architecture, Positive, PublicEncoder, Share
from deadpan.models.networks import use_threads
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.encoder import ENCODER_FILE, TOKENIZER_FILE
from deadpan.models.runtimes.pooled import HEAD_FILE
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.shipped import distil
from deadpan.training import tuning
from deadpan.training.export import export_encoder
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


class Settings(Tuning, frozen=True):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    revision: str | None = None


class Start(NamedTuple):
    network: Network
    tokenizer: str
    encoder: PublicEncoder | None
    identity: str = ""  # of the starting weights, where the settings don't fix them


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    torch.manual_seed(settings.seed)
    encoder = pinned(settings.encoder, settings.revision)
    network, tokenizer = load_pretrained(encoder, settings.dropout)
    return tune(Start(network, tokenizer, PublicEncoder(*encoder)), data, settings, run)


def tune(start: Start, data: TrainingData, settings: Tuning, run: Run) -> contract.Fitted:
    network, tokenizer, encoder, _ = start
    lesson = distil.lesson_of(data.with_development(settings.seed), settings, run)
    use_threads(run.threads)
    window = min(tuning.WINDOW, network.encoder.config.max_position_embeddings)
    maker = WindowMaker(tokenizer, window, parallel=run.threads is None)
    rng = np.random.default_rng(settings.seed)
    batches = [batch for _ in range(settings.epochs) for batch in tuning.epoch(lesson.examples, maker, settings, rng)]
    identity = hashlib.sha256(repr([settings, start.identity, lesson.identity]).encode()).hexdigest()
    pace = tuning.Pace(settings.learning_rate, _HEAD_SPEED * settings.learning_rate, settings.seed, identity)
    tuning.train(network, lesson.examples, batches, pace, run)

    run.progress("Exporting", 0, 1)
    files = {
        ENCODER_FILE: export_encoder(network, [batch.windows[0] for batch in batches[-_RANGE_SAMPLE:]], window),
        TOKENIZER_FILE: tokenizer.encode(),
        HEAD_FILE: tuning.head_file(network),
    }
    run.progress("Exporting", 1, 1)
    architecture = Architecture(
        "encoder", {"window": window}, ["pooled", *CUE_NAMES], settings.passage_sharpness, encoder
    )
    return lesson.learned_by(Scorer(architecture, files, run.threads))
