"""Sharma et al.'s ensemble of Word2Vec, GloVe and BERT branches under a fuzzy controller."""

import json
from itertools import product
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from deadpan.corpora.corpus import TrainingData
from deadpan.errors import DeadpanError
from deadpan.features.papers.word_vectors import read_vectors, train_vectors
from deadpan.features.pretrained import pinned
from deadpan.models.manifest import Architecture, Positive, PublicEncoder, Share
from deadpan.models.networks import pack_weights, use_threads
from deadpan.models.networks.papers.small import make_branch
from deadpan.models.runtimes.papers.fuzzy import WEIGHTS_FILE, WORDS_FILE, branch_inputs, branch_logits
from deadpan.models.runtimes.papers.fuzzy_logic import BRANCHES, DEFAULT_RULES, Controller
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.papers.paper import Count, Dropout, FoldedRows, Folds, pick
from deadpan.stats.odds import Floats, Labels, sigmoid
from deadpan.training.epochs import EpochPlan, History, Task, fit_epochs
from deadpan.training.loop import Schedule
from deadpan.training.run import Run

_FETCH_GLOVE = "curl -LO https://nlp.stanford.edu/data/glove.6B.zip && unzip glove.6B.zip"


class Settings(contract.Settings, frozen=True):
    encoder: str = "google-bert/bert-base-uncased"
    revision: str | None = None
    glove: str | None = None
    word2vec: str | None = None  # without it, vectors are trained on the training rows
    max_words: Count = 100_000
    epochs: Count = 30
    patience: Count = 3
    batch_size: Count = 32
    learning_rate: Positive = 3e-4
    dropout: Dropout = 0.2
    folds: Folds = 10  # one is held out for validation
    cutoffs: tuple[Share, Share] = (0.40, 0.75)
    ramp: Share = 0.2
    rules: dict[str, Literal["low", "high"]] = {}  # noqa: RUF012
    tune_cutoffs: bool = False

    def __post_init__(self) -> None:
        self.controller()  # which checks the cut-offs and the rules

    def controller(self) -> Controller:
        return Controller(self.cutoffs, self.ramp, DEFAULT_RULES | self.rules)  # type: ignore[arg-type]


def _train_branch(
    inputs: NDArray[np.float32], rows: FoldedRows, settings: Settings, run: Run
) -> tuple[torch.nn.Module, History]:
    torch.manual_seed(settings.seed)
    branch = make_branch(inputs.shape[1], settings.dropout)
    features = torch.from_numpy(inputs)
    task = Task(branch, lambda part: branch(features[part]), rows.labels, rows.weights, rows.folds == 0)
    plan = EpochPlan(settings.epochs, settings.batch_size, watch="accuracy", patience=settings.patience)
    optimiser = torch.optim.Adam(branch.parameters(), settings.learning_rate, fused=True)
    schedule = Schedule(settings.seed, rows.identity(inputs[:100].tobytes()), mixed_precision=False)
    return branch, fit_epochs(task, plan, optimiser, schedule, run)


def _tuned(controller: Controller, probabilities: Floats, labels: Labels) -> Controller:
    """The controller with the most accurate cut-offs, in steps of 0.05. A tie keeps the given ones."""
    steps = [step / 20 for step in range(2, 19)]
    pairs = [(low, high) for low, high in product(steps, steps) if high - low >= controller.ramp - 1e-9]
    candidates = [controller, *(msgspec.structs.replace(controller, cutoffs=pair) for pair in pairs)]
    return max(candidates, key=lambda candidate: np.mean((candidate.output(probabilities) >= 0.5) == labels))


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    """Trains the three branches apart from each other. The controller is given, unless its cut-offs are tuned."""
    if not settings.glove or not Path(settings.glove).is_file():
        raise DeadpanError(f"The recipe fuzzy needs GloVe. Run {_FETCH_GLOVE} and give --set glove=glove.6B.300d.txt")
    rows, encoder = FoldedRows(data, settings, settings.folds), pinned(settings.encoder, settings.revision)
    validation = rows.folds == 0
    if settings.word2vec:
        word2vec = read_vectors(Path(settings.word2vec), settings.max_words)
    else:
        word2vec = train_vectors(pick(rows.passages, np.flatnonzero(~validation)), settings.max_words, settings.seed)
    glove = read_vectors(Path(settings.glove), settings.max_words)
    word_vectors = {"Word2Vec": word2vec, "GloVe": glove}
    use_threads(run.threads)
    inputs = branch_inputs(rows.passages, [word2vec, glove], encoder)
    branches, branch_epochs = [], {}
    for number, name in enumerate(BRANCHES):
        branch, history = _train_branch(inputs[number], rows, settings, run.part(number))
        branches.append(branch)
        branch_epochs[name] = len(history.curves)
    controller = settings.controller()
    if settings.tune_cutoffs:
        probabilities = sigmoid(branch_logits(branches, [features[validation] for features in inputs]))
        controller = _tuned(controller, probabilities, rows.labels[validation])

    weights = torch.nn.ModuleList(branches).state_dict()
    weights |= {name: torch.from_numpy(table.vectors) for name, table in word_vectors.items()}
    words = json.dumps({name: table.words for name, table in word_vectors.items()})
    options = {"encoder": encoder, "controller": msgspec.to_builtins(controller)}
    architecture = Architecture("fuzzy", options, list(BRANCHES), settings.passage_sharpness, PublicEncoder(*encoder))
    scorer = Scorer(architecture, {WEIGHTS_FILE: pack_weights(weights), WORDS_FILE: words.encode()}, run.threads)
    origin = "loaded" if settings.word2vec else "trained on the training rows"
    return rows.validated(scorer, validation, word2vec=origin, branch_epochs=branch_epochs)
