"""Šandor and Bagić Babac's four linear models."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.svm import LinearSVC

from deadpan.corpora.corpus import TrainingData
from deadpan.features.papers import sandor
from deadpan.features.papers.terms import Documents, count_terms, document_frequencies, frequent_terms
from deadpan.models.arrays import pack
from deadpan.models.manifest import Architecture, Positive
from deadpan.models.runtimes.papers.tfidf import TERMS_FILE, WEIGHTS_FILE
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.papers.paper import Count, FoldedRows, Folds
from deadpan.stats.calibration import fit_calibration
from deadpan.stats.odds import sigmoid
from deadpan.training.run import Run


class _Linear(contract.Settings, frozen=True):
    metadata: bool = False
    min_df: Count = 10
    folds: Folds = 10

    def estimator(self) -> Any:
        raise NotImplementedError


class Logistic(_Linear, frozen=True):
    c: Positive = 0.8
    max_iter: Count = 1000

    def estimator(self) -> Any:
        return LogisticRegression(C=self.c, solver="lbfgs", max_iter=self.max_iter)


class Ridge(_Linear, frozen=True):
    alpha: Positive = 1.0

    def estimator(self) -> Any:
        return RidgeClassifier(self.alpha, solver="auto", random_state=self.seed)


class SgdSvm(_Linear, frozen=True):
    alpha: Positive = 1e-4
    max_iter: Count = 50_000

    def estimator(self) -> Any:
        return SGDClassifier("hinge", penalty="l2", alpha=self.alpha, max_iter=self.max_iter, random_state=self.seed)


class LinearSvc(_Linear, frozen=True):
    c: Positive = 0.9

    def estimator(self) -> Any:
        return LinearSVC("l2", C=self.c, random_state=self.seed)


def fit_transform(blocks: Sequence[Documents], numbers: sandor.Matrix, min_df: int) -> sandor.Vectoriser:
    """Chooses each block's terms and their smoothed IDF. A block where no term reaches `min_df` ignores it."""
    terms, idf = [], []
    for block, (longest, limit) in zip(blocks, sandor.BLOCKS.values(), strict=False):
        terms.append(frequent_terms(block, longest, limit, min_df) or frequent_terms(block, longest, limit))
        frequencies = document_frequencies(count_terms(block, terms[-1]))
        idf.append((np.log((1 + len(numbers)) / (1 + frequencies)) + 1).astype(np.float32))
    return sandor.Vectoriser(terms, idf, sandor.Scaling.fit(numbers))


def fit(data: TrainingData, settings: _Linear, run: Run) -> contract.Fitted:
    """Fits on all rows. The folds give the held-out margins, from which probabilities are calibrated."""
    rows = FoldedRows(data, settings, settings.folds)
    inputs = rows.passages, rows.contexts, rows.metadata(settings.metadata)
    blocks, numbers = sandor.documents(*inputs), sandor.numbers(*inputs)

    def inputs_of(chosen: NDArray[np.bool_]) -> tuple[list[Documents], sandor.Matrix]:
        return [block.take(chosen) for block in blocks], numbers[chosen]

    def fit_on(chosen: NDArray[np.bool_]) -> tuple[sandor.Vectoriser, Any]:
        transform = fit_transform(*inputs_of(chosen), settings.min_df)
        features = transform.apply(*inputs_of(chosen)).astype(np.float64)
        return transform, settings.estimator().fit(features, rows.labels[chosen], sample_weight=rows.weights[chosen])

    margins = np.empty(len(rows.labels))
    for fold in range(settings.folds):
        run.progress("Cross-validating", fold, settings.folds)
        transform, model = fit_on(rows.folds != fold)
        margins[rows.folds == fold] = model.decision_function(transform.apply(*inputs_of(rows.folds == fold)))
    transform, model = fit_on(np.ones(len(margins), dtype=bool))

    rule = contract.Rule()
    if not isinstance(settings, Logistic):  # a margin is no probability, but its sign stays the verdict
        slope, intercept = fit_calibration(margins, rows.labels, rows.weights)
        rule = contract.Rule(slope, intercept, round(float(sigmoid(intercept)), 6))
    arrays = {"idf": np.concatenate(transform.idf), **transform.scaling._asdict()}
    arrays |= {"weights": model.coef_.ravel(), "bias": np.ravel(model.intercept_)}
    files = {WEIGHTS_FILE: pack(arrays), TERMS_FILE: json.dumps(transform.terms).encode()}
    names = [*list(sandor.BLOCKS)[: len(blocks)], *sandor.number_names(settings.metadata)]
    architecture = Architecture("tfidf", {"metadata": settings.metadata}, names, settings.passage_sharpness)
    return rows.cross_validated(Scorer(architecture, files), margins, rule, columns=len(arrays["weights"]))
