"""Adapting an encoder model to a user's labels: a correction to its head, without PyTorch.

A few hundred labels hold little sarcasm, so the parent's calibration and threshold stay unless they speak against them.
"""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from deadpan.corpora.corpus import Corpus, TrainingData
from deadpan.models.manifest import Positive
from deadpan.models.runtimes.pooled import with_sarcasm_head
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.shipped.correction import Correction, EncodedRows, cross_validated_log_odds, fit_correction
from deadpan.recipes.shipped.parent import Parent
from deadpan.stats.odds import Floats, log_mean_exp
from deadpan.stats.recalibration import recalibrate
from deadpan.stats.splits import assign_folds
from deadpan.training.examples import examples_of
from deadpan.training.run import Run

FOLDS = 5
_CHUNK_PASSAGES = 2048


class Settings(contract.Settings, frozen=True):
    model: str = "default"
    penalty: Positive = 1.0
    passage_sharpness: Positive | None = None  # type: ignore[assignment]  # if not set, the parent's


def _encode(parent: Parent, corpora: Sequence[Corpus], sharpness: float, run: Run) -> tuple[EncodedRows, Floats]:
    """Also gives the parent's own logit for each text."""
    examples, runtime = examples_of(corpora), parent.runtime
    chunks = []
    for start in range(0, len(examples.passages), _CHUNK_PASSAGES):
        rows = slice(start, start + _CHUNK_PASSAGES)
        chunks.append(runtime.features(examples.passages[rows], examples.contexts[rows]))
        run.progress("Encoding", start + len(chunks[-1]), len(examples.passages))
    features, counts = np.concatenate(chunks, dtype=np.float64), np.array(examples.counts)
    logits = features @ runtime.head_weights + runtime.head_bias

    # A long text's label says little about most of its passages, so only the most sarcastic one is learned from.
    starts = np.cumsum(counts) - counts
    strongest = [start + logits[start : start + count].argmax() for start, count in zip(starts, counts, strict=True)]
    encoded = EncodedRows(
        features=features[strongest],
        log_odds=log_mean_exp(parent.manifest.calibration.log_odds(logits), counts, sharpness),
        labels=np.concatenate([corpus.labels for corpus in corpora]),
        weights=np.concatenate([corpus.weight * corpus.training_weights() for corpus in corpora]),
    )
    return encoded, log_mean_exp(logits, counts, parent.scorer.architecture.passage_sharpness)


def _corrected_scorer(parent: Parent, correction: Correction, sharpness: float, threads: int | None) -> Scorer:
    """Its logits are the parent's calibrated log-odds, plus the correction."""
    calibration, runtime = parent.manifest.calibration, parent.runtime
    weights = calibration.slope * runtime.head_weights + correction.weights
    bias = calibration.slope * runtime.head_bias + calibration.intercept + correction.bias
    base = parent.scorer
    architecture, files = with_sarcasm_head(base.architecture, base.files, runtime.head, weights, bias)
    return Scorer(msgspec.structs.replace(architecture, passage_sharpness=sharpness), files, threads)


def _rule(parent: Parent, corpora: Sequence[Corpus], rows: EncodedRows, held_out_log_odds: Floats) -> contract.Rule:
    threshold = parent.manifest.threshold
    if any(np.isnan(corpus.sampling_weights).any() for corpus in corpora):
        # Rows that were drawn by score, with unknown chances, say nothing about the whole file.
        return contract.Rule(threshold=threshold, base_rate=parent.manifest.calibration.base_rate)
    population_weights = np.concatenate([corpus.weight * corpus.population_weights() for corpus in corpora])
    return contract.Rule(*recalibrate(held_out_log_odds, rows.labels, rows.weights, population_weights, threshold))


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    parent = Parent(settings.model, run.threads)
    # The new logits are the parent's times its slope, so the same soft maximum needs a sharpness divided by it.
    inherited_sharpness = parent.scorer.architecture.passage_sharpness / parent.manifest.calibration.slope
    sharpness = settings.passage_sharpness or inherited_sharpness
    rows, parent_logits = _encode(parent, data.train, sharpness, run)
    scorer = _corrected_scorer(parent, fit_correction(rows, settings.penalty), sharpness, run.threads)
    fitted = contract.fitted_on(data, scorer)
    if data.development:
        return parent.passed_on(fitted)

    # Labels are scarce here, so cross-validation stands in for a development set.
    keys = [key for corpus in data.train for key in corpus.keys()]  # noqa: SIM118
    folds = assign_folds(keys, rows.labels, FOLDS, settings.seed)
    log_odds = cross_validated_log_odds(rows, folds, settings.penalty)
    ends = np.cumsum(list(map(len, data.train)))[:-1]
    held_out = list(zip(data.train, np.split(log_odds, ends), strict=True))
    fitted = replace(fitted, held_out=held_out, rule=_rule(parent, data.train, rows, log_odds))
    return parent.passed_on(fitted, np.split(parent_logits, ends))
