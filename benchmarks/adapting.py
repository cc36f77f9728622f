"""Whether labelling rows and adapting pays: the loop of `sample` and `train`, simulated on development sets.

python benchmarks/adapting.py CORPORA [--model MODEL] [--draws N] [--cache FOLDER]

Each draw splits a set in half by context or text. A sheet is drawn from one half and given its true labels, and the
adapted model is compared with its parent on the other half. The encoder runs once, so a draw takes a moment. One
draw of each set also goes through the real recipe, to check that the simulation gives the same flags.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

import deadpan
from deadpan.corpora.corpus import Corpus, TrainingData
from deadpan.corpora.files import read_labelled
from deadpan.detector import model_of
from deadpan.errors import DeadpanError
from deadpan.fingerprint import fingerprint
from deadpan.models.model import Model
from deadpan.recipes.registry import find_recipe
from deadpan.recipes.shipped import adapt
from deadpan.recipes.shipped.correction import EncodedRows, cross_validated_log_odds, fit_correction
from deadpan.recipes.user_data import big_enough
from deadpan.stats.importance import draw_by_score
from deadpan.stats.metrics import measure
from deadpan.stats.odds import Floats, log_mean_exp, sigmoid
from deadpan.stats.recalibration import recalibrate
from deadpan.stats.splits import assign_folds
from deadpan.tables.table import ReadOptions
from deadpan.training.examples import examples_of
from deadpan.training.run import Run

SETS = {
    "Customers' tweets": "customer/dev/tweets.csv",
    "Customers' reviews": "customer/dev/reviews.csv",
    "Conversations": "dev/conversations.csv",
}
SIZES = (100, 400, 2000)
SETTINGS = adapt.Settings()
CHUNK = 1024


@dataclass
class EncodedSet:
    corpus: Corpus
    model: Model
    features: np.ndarray  # for each sentence
    sentence_counts: np.ndarray  # for each passage
    passage_counts: np.ndarray  # for each text

    def __post_init__(self) -> None:
        runtime, calibration = self.model.scorer.runtime, self.model.manifest.calibration
        self.sentence_log_odds = calibration.log_odds(
            np.float64(self.features @ runtime.head_weights) + runtime.head_bias
        )
        self.sharpness = self.model.manifest.architecture.passage_sharpness / calibration.slope
        self.passage_starts = np.cumsum(self.sentence_counts) - self.sentence_counts
        starts = self.passage_starts[np.cumsum(self.passage_counts) - self.passage_counts]
        by_text = np.split(self.sentence_log_odds, starts[1:])
        strongest = self.features[starts + [own.argmax() for own in by_text]].astype(np.float64)
        self.rows = EncodedRows(strongest, self.log_odds(0.0), self.corpus.labels, np.ones(len(self.corpus)))
        self.probabilities = sigmoid(self.rows.log_odds)  # the parent's, without its early exits
        self.keys = self.corpus.keys()

    def log_odds(self, sentence_changes: Floats | float) -> Floats:
        """Of each text."""
        by_passage = np.maximum.reduceat(self.sentence_log_odds + sentence_changes, self.passage_starts)
        return log_mean_exp(by_passage, self.passage_counts, self.sharpness)


def encode(path: Path, model: Model, cache: Path) -> EncodedSet:
    corpus = read_labelled(str(path), ReadOptions(), "context", None).corpus(path.name)
    examples = examples_of([corpus])
    file = cache / f"{fingerprint(model.manifest.files, corpus.sha256())[:16]}.npz"
    if not file.is_file():
        chunks = [slice(start, start + CHUNK) for start in range(0, len(examples.passages), CHUNK)]
        runtime = model.scorer.runtime
        parts = [runtime.sentence_features(examples.passages[chunk], examples.contexts[chunk]) for chunk in chunks]
        features, counts = map(np.concatenate, zip(*parts, strict=True))
        cache.mkdir(parents=True, exist_ok=True)
        np.savez(file, features=features, counts=counts)
    saved = np.load(file)
    return EncodedSet(corpus, model, saved["features"], saved["counts"], np.array(examples.counts))


def draw_sheet(data: EncodedSet, size: int, by_score: bool, seed: int) -> tuple[np.ndarray, Floats, np.ndarray]:
    """The sheet's rows, their sampling weights, and the test rows."""
    rng = np.random.default_rng(seed)
    groups = np.unique(
        [context or key for context, key in zip(data.corpus.contexts, data.keys, strict=True)], return_inverse=True
    )[1]
    in_pool = rng.permutation(groups.max() + 1)[groups] % 2 == 0
    pool, test = np.flatnonzero(in_pool), np.flatnonzero(~in_pool)
    if by_score:
        picked, chances = draw_by_score(data.probabilities[pool], data.model.manifest.threshold, size, rng)
        return pool[picked], 1 / chances, test
    sheet = rng.permutation(pool)[:size]
    return sheet, np.ones(len(sheet)), test


def adapted(data: EncodedSet, sheet: np.ndarray, weights: Floats) -> tuple[Floats, float]:
    """Every text's probability and the threshold. If `train` would refuse the sheet, they stay the parent's."""
    threshold = data.model.manifest.threshold
    try:
        keys = big_enough(data.corpus.take(sheet)).keys()
    except DeadpanError:
        return data.probabilities, threshold
    rows = data.rows.take(sheet)
    correction = fit_correction(rows, SETTINGS.penalty)
    folds = assign_folds(keys, rows.labels, adapt.FOLDS, SETTINGS.seed)
    held_out = cross_validated_log_odds(rows, folds, SETTINGS.penalty)
    chosen = recalibrate(held_out, rows.labels, rows.weights, weights, threshold)
    log_odds = data.log_odds(data.features @ correction.weights.astype(np.float32) + correction.bias)
    return sigmoid(chosen.slope * log_odds + chosen.intercept), chosen.threshold


def check_against_the_recipe(data: EncodedSet, model_name: str) -> None:
    sheet, weights, test = draw_sheet(data, 400, by_score=True, seed=0)
    corpus = replace(data.corpus.take(sheet), sampling_weights=weights.tolist())
    detector = find_recipe("adapt", {"model": model_name}).train(TrainingData([corpus]), Run(None))
    few = data.corpus.take(test[:300])
    real = sigmoid(model_of(detector).log_odds(few.texts, few.contexts))
    simulated, threshold = adapted(data, sheet, weights)
    if np.abs(real - simulated[test[:300]]).max() > 0.005 or abs(threshold - detector.threshold) > 0.005:
        raise SystemExit("The simulation no longer does what the recipe does.")


def figures(data: EncodedSet, probabilities: Floats, threshold: float, test: np.ndarray) -> np.ndarray:
    scores = measure(data.corpus.labels[test], probabilities[test], threshold)
    return np.array([scores.average_precision, scores.f1])


def gains(data: EncodedSet, size: int, by_score: bool, seeds: range) -> np.ndarray:
    """A row for each draw: the change in average precision and in F1."""
    rows = []
    for seed in seeds:
        sheet, weights, test = draw_sheet(data, size, by_score, seed)
        before = figures(data, data.probabilities, data.model.manifest.threshold, test)
        rows.append(figures(data, *adapted(data, sheet, weights), test) - before)
    return np.array(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--draws", type=int, default=40)
    parser.add_argument("--cache", type=Path, default=Path("build/adapting"))
    arguments = parser.parse_args()
    model = model_of(deadpan.load(arguments.model))
    print("Mean change and its standard error over the draws.\n")
    print("| Set | Labels | For training: AP | F1 | At random: AP | F1 |\n|---|---|---|---|---|---|")
    for name, file in SETS.items():
        data = encode(arguments.corpora / file, model, arguments.cache)
        check_against_the_recipe(data, arguments.model)
        before = figures(data, data.probabilities, model.manifest.threshold, np.arange(len(data.corpus)))
        for size in SIZES:
            changes = np.hstack([gains(data, size, by_score, range(arguments.draws)) for by_score in (True, False)])
            errors = changes.std(axis=0, ddof=1) / np.sqrt(len(changes))
            cells = [f"{mean:+.3f} ± {error:.3f}" for mean, error in zip(changes.mean(axis=0), errors, strict=True)]
            title = "{}: AP {:.2f}, F1 {:.2f}".format(name, *before) if size == SIZES[0] else ""
            labels = f"{size:,}" if size < len(data.corpus) / 2 else f"about {len(data.corpus) // 2:,}"
            print(f"| {title} | {labels} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
