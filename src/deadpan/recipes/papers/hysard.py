"""HYSARD: frozen RoBERTa embeddings and linguistic features, selected, oversampled and given to a random forest."""

import json
from itertools import product
from math import ceil
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.under_sampling import RandomUnderSampler
from msgspec import Meta
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from deadpan.corpora.corpus import TrainingData
from deadpan.errors import DeadpanError
from deadpan.features.papers.hysard import GROUPS, Group, Matrix, RawFeatures, Transform, raw_features
from deadpan.features.pretrained import pinned
from deadpan.models.arrays import Arrays, pack
from deadpan.models.manifest import Architecture, PublicEncoder
from deadpan.models.runtimes.papers.forest import FOREST_FILE, TERMS_FILE, votes
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.recipes.papers.paper import Count, FoldedRows, Folds
from deadpan.stats.metrics import measure
from deadpan.stats.odds import Labels, clipped_logits
from deadpan.training.run import Run

_NOT_EMPTY = Meta(min_length=1)


class Settings(contract.Settings, frozen=True):
    encoder: str = "sentence-transformers/all-roberta-large-v1"
    revision: str | None = None
    groups: Annotated[tuple[Group, ...], _NOT_EMPTY] = GROUPS
    max_terms: Count = 5000
    selector_trees: Count = 200
    imbalance: Literal["smote", "undersample", "weights", "none"] = "smote"
    neighbours: Count = 5
    folds: Folds = 5
    trees: Annotated[tuple[Count, ...], _NOT_EMPTY] = (200, 500)
    depths: Annotated[tuple[Annotated[int, Meta(ge=0)], ...], _NOT_EMPTY] = (0, 20)  # 0 is no limit
    leaves: Annotated[tuple[Count, ...], _NOT_EMPTY] = (1, 3)


class ForestInputs(NamedTuple):
    """The steps before the forest, fitted on some rows, and the training rows that come out of them."""

    transform: Transform
    selected: NDArray[np.intp]
    features: Matrix
    labels: Labels


def top_half(importances: NDArray[np.float64]) -> NDArray[np.intp]:
    """The more important half of the features. It goes by rank, since a median of zero would keep them all."""
    return np.sort(np.argsort(-importances, kind="stable")[: ceil(len(importances) / 2)])


def rebalanced(features: Matrix, labels: Labels, settings: Settings) -> tuple[Matrix, Labels]:
    """Evens out the classes by SMOTE or undersampling, if `settings.imbalance` names one of them."""
    neighbours = min(settings.neighbours, int(np.bincount(labels).min()) - 1)
    if settings.imbalance == "smote" and neighbours:
        features, labels = SMOTE(k_neighbors=neighbours, random_state=settings.seed).fit_resample(features, labels)
    elif settings.imbalance == "undersample":
        features, labels = RandomUnderSampler(random_state=settings.seed).fit_resample(features, labels)
    return features, labels


def _new_forest(settings: Settings, run: Run, trees: int, **more: object) -> Any:
    return RandomForestClassifier(trees, random_state=settings.seed, n_jobs=run.threads or -1, **more)


def prepare(raw: RawFeatures, labels: Labels, settings: Settings, run: Run) -> ForestInputs:
    """Scales, selects and rebalances, in that order."""
    transform = Transform.fit(raw, settings.max_terms if "TF-IDF" in settings.groups else 0)
    features = transform.apply(raw)
    selected = top_half(_new_forest(settings, run, settings.selector_trees).fit(features, labels).feature_importances_)
    return ForestInputs(transform, selected, *rebalanced(features[:, selected], labels, settings))


def _fit_forest(prepared: ForestInputs, settings: Settings, run: Run, trees: int, depth: int, leaf: int) -> Any:
    weights = "balanced" if settings.imbalance == "weights" else None
    forest = _new_forest(settings, run, trees, max_depth=depth or None, min_samples_leaf=leaf, class_weight=weights)
    return forest.fit(prepared.features, prepared.labels)


def as_arrays(forest: Any, selected: NDArray[np.intp]) -> Arrays:
    """All trees' nodes end to end. Features are numbered as they were before selection."""
    trees = [estimator.tree_ for estimator in forest.estimators_]
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])

    def children(side: str) -> NDArray[np.int32]:
        per_tree = [getattr(tree, side) for tree in trees]
        # A leaf's child is -1, and stays so.
        renumbered = [np.where(nodes < 0, nodes, nodes + root) for nodes, root in zip(per_tree, roots, strict=True)]
        return np.concatenate(renumbered, dtype=np.int32)

    values = np.concatenate([tree.value[:, 0] for tree in trees])
    return {
        "roots": roots.astype(np.int32),
        "left": children("children_left"),
        "right": children("children_right"),
        "feature": selected[np.concatenate([tree.feature for tree in trees]).clip(0)].astype(np.int32),
        "threshold": np.concatenate([tree.threshold for tree in trees]),
        "share": values[:, 1] / values.sum(axis=1),
    }


def _search(
    raw: RawFeatures, rows: FoldedRows, settings: Settings, run: Run
) -> dict[tuple[int, int, int], NDArray[np.float64]]:
    """Out-of-fold votes at each point of the grid. A smaller forest is the first trees of the largest."""
    grid = {point: np.empty(len(rows.labels)) for point in product(settings.trees, settings.depths, settings.leaves)}
    for fold in range(settings.folds):
        run.progress("Searching", fold, settings.folds)
        held = rows.folds == fold
        prepared = prepare(raw.take(~held), rows.labels[~held], settings, run)
        features = prepared.transform.apply(raw.take(held))
        for depth, leaf in product(settings.depths, settings.leaves):
            forest = as_arrays(
                _fit_forest(prepared, settings, run, max(settings.trees), depth, leaf), prepared.selected
            )
            for trees in settings.trees:
                grid[trees, depth, leaf][held] = votes(forest | {"roots": forest["roots"][:trees]}, features)
    return grid


def fit(data: TrainingData, settings: Settings, run: Run) -> contract.Fitted:
    """Searches the grid by cross-validation, then fits its best point on all rows."""
    if any(corpus.row_weights for corpus in data.train):
        raise DeadpanError("The recipe hysard resamples its rows, so it takes no sample_weight.")
    rows = FoldedRows(data, settings, settings.folds)
    encoder = pinned(settings.encoder, settings.revision) if "R" in settings.groups else None
    raw = raw_features(rows.passages, settings.groups, encoder)
    grid = _search(raw, rows, settings, run)
    folds = [rows.folds == fold for fold in range(settings.folds)]
    f1 = {
        point: float(np.mean([measure(rows.labels[held], found[held], 0.5).f1 for held in folds]))
        for point, found in grid.items()
    }
    best = max(f1, key=f1.__getitem__)

    prepared = prepare(raw, rows.labels, settings, run)
    transform, selected = prepared.transform, prepared.selected
    forest = _fit_forest(prepared, settings, run, *best)
    arrays = as_arrays(forest, selected) | {"low": transform.low, "span": transform.span, "idf": transform.idf}
    files = {FOREST_FILE: pack(arrays), TERMS_FILE: json.dumps(transform.terms).encode()}
    options = {"groups": settings.groups, "encoder": encoder}
    public = PublicEncoder(*encoder) if encoder else None
    architecture = Architecture("forest", options, list(settings.groups), settings.passage_sharpness, public)
    kept = np.array([*raw.dense_groups, *["TF-IDF"] * len(transform.terms)])[selected]
    return rows.cross_validated(
        Scorer(architecture, files, run.threads),
        clipped_logits(grid[best]),
        contract.Rule(),
        grid=[
            {"trees": trees, "depth": depth, "leaf": leaf, "f1": score} for (trees, depth, leaf), score in f1.items()
        ],
        features_kept={group: int((kept == group).sum()) for group in settings.groups},
        importances={group: float(forest.feature_importances_[kept == group].sum()) for group in settings.groups},
    )
