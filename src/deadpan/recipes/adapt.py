"""Adapting an encoder model to a user's labels: a ridge-penalised correction to its head, without PyTorch."""

from dataclasses import replace

import msgspec
import numpy as np

from deadpan.corpora.corpus import TrainingData
from deadpan.errors import DeadpanError
from deadpan.models.arrays import pack
from deadpan.models.folder import find_model, read_folder
from deadpan.models.manifest import Positive
from deadpan.models.runtimes.encoder import HEAD_FILE, EncoderRuntime
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.examples import Examples, examples_of
from deadpan.stats.logistic import fit_logistic
from deadpan.stats.metrics import auroc
from deadpan.stats.odds import Floats, Labels, log_mean_exp
from deadpan.stats.splits import assign_folds
from deadpan.training.run import Run

_FOLDS = 5
_CHUNK_PASSAGES = 2048


class Settings(contract.Settings, frozen=True):
    model: str = "default"
    penalty: Positive = 0.3


def _features(runtime: EncoderRuntime, examples: Examples, run: Run) -> Floats:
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
    weights, bias = fit_logistic(centred / spread, examples.labels[rows], examples.weights[rows], penalty, offsets)
    return weights / spread, bias - float(centre @ weights) / spread


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    manifest, base = read_folder(find_model(settings.model), run.threads)
    if not isinstance(runtime := base.runtime, EncoderRuntime):
        raise DeadpanError(f"The model {settings.model!r} has no encoder to adapt. Use default, or the recipe fast.")
    examples = examples_of(data.train)
    features = _features(runtime, examples, run)
    slope = manifest.calibration.slope
    logits = slope * (features @ runtime.head_weights + runtime.head_bias)

    weights, bias = _correction(features, logits, examples, np.ones(len(logits), dtype=bool), settings.penalty)
    head = {"weights": slope * runtime.head_weights + weights, "bias": np.array([slope * runtime.head_bias + bias])}
    files = {**base.files, HEAD_FILE: pack({name: array.astype(np.float32) for name, array in head.items()})}
    architecture = msgspec.structs.replace(base.architecture, passage_sharpness=settings.passage_sharpness)
    fitted = contract.fitted_on(data, Scorer(architecture, files, run.threads))
    fitted = replace(fitted, inherited_data=manifest.data, inherited_notes=manifest.notes)
    if data.development:
        return fitted

    # Labels are scarce here, so cross-validation stands in for a development set.
    labels = np.concatenate([corpus.labels for corpus in data.train])
    keys = [key for corpus in data.train for key in corpus.keys()]  # noqa: SIM118
    folds = np.repeat(assign_folds(keys, labels, _FOLDS, settings.seed), examples.counts)
    unseen = logits.copy()
    for fold in np.unique(folds):
        weights, bias = _correction(features, logits, examples, folds != fold, settings.penalty)
        unseen[folds == fold] += features[folds == fold] @ weights + bias
    before, after = (
        log_mean_exp(values, np.array(examples.counts), settings.passage_sharpness) for values in (logits, unseen)
    )
    per_corpus = np.split(after, np.cumsum(list(map(len, data.train)))[:-1])
    return replace(fitted, held_out=list(zip(data.train, per_corpus, strict=True)), auroc_before=auroc(labels, before))
