"""Adapting an encoder model to a user's labels: a ridge-penalised correction to its head, without PyTorch."""

from dataclasses import replace

import msgspec
import numpy as np

from deadpan.corpora.corpus import TrainingData
from deadpan.models.manifest import Positive
from deadpan.models.runtimes.pooled import PooledRuntime, with_sarcasm_head
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.shipped.parent import Parent
from deadpan.stats.logistic import fit_logistic
from deadpan.stats.odds import Floats, Labels, log_mean_exp
from deadpan.stats.splits import assign_folds
from deadpan.training.examples import Examples, examples_of
from deadpan.training.run import Run

_FOLDS = 5
_CHUNK_PASSAGES = 2048
_ENOUGH_ROWS = 400


class Settings(contract.Settings, frozen=True):
    model: str = "default"
    penalty: Positive = 1.0
    passage_sharpness: Positive = contract.SENTENCE_MODEL_SHARPNESS


def _features(runtime: PooledRuntime, examples: Examples, run: Run) -> Floats:
    chunks = []
    for start in range(0, len(examples.passages), _CHUNK_PASSAGES):
        rows = slice(start, start + _CHUNK_PASSAGES)
        chunks.append(runtime.features(examples.passages[rows], examples.contexts[rows]))
        run.progress("Encoding", start + len(chunks[-1]), len(examples.passages))
    return np.concatenate(chunks, dtype=np.float64)


def _correction(
    features: Floats, logits: Floats, examples: Examples, rows: Labels, penalty: float
) -> tuple[Floats, float]:
    centre = features[rows].mean(axis=0)
    centred = features[rows] - centre
    spread = max(float(np.sqrt((centred**2).sum(axis=1).mean())), 1e-6)  # so that one penalty suits any encoder
    offsets = (logits + examples.offsets)[rows]
    # A few dozen rows can contradict the model by chance, and must not overturn it.
    penalty *= max(1.0, float(np.sqrt(_ENOUGH_ROWS / len(centred))))
    weights, bias = fit_logistic(centred / spread, examples.labels[rows], examples.weights[rows], penalty, offsets)
    return weights / spread, bias - float(centre @ weights) / spread


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    parent = Parent(settings.model, run.threads)
    manifest, base, runtime = parent.manifest, parent.scorer, parent.runtime
    examples = examples_of(data.train)
    features = _features(runtime, examples, run)
    slope = manifest.calibration.slope
    logits = slope * (features @ runtime.head_weights + runtime.head_bias)

    weights, bias = _correction(features, logits, examples, np.ones(len(logits), dtype=bool), settings.penalty)
    head = slope * runtime.head_weights + weights, slope * runtime.head_bias + bias
    architecture, files = with_sarcasm_head(base.architecture, base.files, runtime.head, *head)
    architecture = msgspec.structs.replace(architecture, passage_sharpness=settings.passage_sharpness)
    fitted = contract.fitted_on(data, Scorer(architecture, files, run.threads))
    if data.development:
        return parent.passed_on(fitted)

    # Labels are scarce here, so cross-validation stands in for a development set.
    labels = np.concatenate([corpus.labels for corpus in data.train])
    keys = [key for corpus in data.train for key in corpus.keys()]  # noqa: SIM118
    folds = np.repeat(assign_folds(keys, labels, _FOLDS, settings.seed), examples.counts)
    unseen = logits.copy()
    for fold in np.unique(folds):
        weights, bias = _correction(features, logits, examples, folds != fold, settings.penalty)
        unseen[folds == fold] += features[folds == fold] @ weights + bias

    def per_corpus(values: Floats, sharpness: float) -> list[Floats]:
        per_text = log_mean_exp(values, np.array(examples.counts), sharpness)
        return np.split(per_text, np.cumsum(list(map(len, data.train)))[:-1])

    held_out = list(zip(data.train, per_corpus(unseen, settings.passage_sharpness), strict=True))
    before = per_corpus(logits / slope, base.architecture.passage_sharpness)
    return parent.passed_on(replace(fitted, held_out=held_out), before)
