"""Running one system on one corpus: a recipe is trained and tested, and a finished model only tested."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from deadpan.bench import format_1
from deadpan.bench.contamination import UNKNOWN_TRAINING_DATA, contamination
from deadpan.bench.plan import System
from deadpan.bench.saved import FORMAT_VERSION, Answers, Trial, read_trial, trial_path, write_trial
from deadpan.bench.splits import RawCorpus, Splits, corpus_files, reduced, without_copies
from deadpan.corpora.corpus import Corpus, TrainingData
from deadpan.detector import Detector, load, model_of
from deadpan.errors import DeadpanError
from deadpan.features.cache import caching
from deadpan.fingerprint import fingerprint
from deadpan.models.folder import MANIFEST_FILE, read_manifest
from deadpan.models.manifest import Fingerprint
from deadpan.models.runtimes.papers.fuzzy_logic import BRANCHES
from deadpan.recipes.registry import Recipe
from deadpan.recipes.user_data import big_enough
from deadpan.stats.calibration import choose_threshold
from deadpan.stats.odds import Floats, sigmoid
from deadpan.training.run import Run

_TIMED_ROWS = 64
_SAME_PROBABILITY = 0.01


@dataclass(frozen=True)
class Bench:
    """What all trials of one command share."""

    splits: Splits
    folder: Path
    run: Run
    say: Callable[[str], None]


def train_and_test(system: System, recipe: Recipe, corpus: str, bench: Bench) -> Trial:
    """A trial that the folder holds already is not run again. Test rows reach only the saved and reloaded model."""
    splits, folder = bench.splits, bench.folder
    whole_tests = {name: splits.of(name, system.complete_rows).test for name in [corpus, *system.also_test]}
    tests = {name: reduced(test, system.test_rows) for name, test in whole_tests.items()}
    official = splits.of(corpus, system.complete_rows).train
    available = without_copies(official, whole_tests.values())
    train = big_enough(reduced(available, system.rows))
    hashes = train.sha256(), {name: test.sha256() for name, test in tests.items()}
    identity = fingerprint(recipe.name, recipe.settings, *hashes)
    path = trial_path(folder, system.title, corpus)
    saved = read_trial(path)
    if saved and saved.identity == identity:
        return saved
    if saved and saved.format_version == 1 and format_1.is_same_trial(saved, recipe, *hashes):
        return _with_contamination(saved, system, tests, folder)
    if saved:
        raise DeadpanError(f"{path} is of other data or settings. Delete it, or name another folder with -o.")

    bench.say(f"Training {system.title} on {len(train):,} rows of {corpus}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    run = Run(bench.run.threads, path.with_suffix(".checkpoint"), bench.run.checkpoint_seconds, bench.run.progress)
    start = time.perf_counter()
    fitted = recipe.fit(TrainingData([train]), run)
    trained = recipe.detector(fitted)
    seconds = time.perf_counter() - start
    model = folder / "models" / path.stem
    detector = _saved_and_reloaded(trained, model, tests[corpus], run)

    [(held_out, logits)] = fitted.held_out
    unseen = _probabilities(detector, logits)
    trial = Trial(
        format_version=FORMAT_VERSION,
        identity=identity,
        system=system.title,
        recipe=recipe.name,
        corpus=corpus,
        settings=msgspec.to_builtins(recipe.settings),
        changed_settings=system.settings,
        rows=len(train),
        rows_available=len(available),
        copies_dropped=len(official) - len(available),
        seconds=seconds,
        tests={name: _answers(detector, test, bench) for name, test in tests.items()},
        texts_per_second=_texts_per_second(detector, tests[corpus]),
        model=model.relative_to(folder).as_posix(),
        model_bytes=sum(file.stat().st_size for file in model.iterdir()),
        threshold=detector.threshold,
        chosen_threshold=choose_threshold(unseen, held_out.labels, np.ones(len(unseen))),
        details=fitted.details,
        held_out=Answers(held_out.sha256(), held_out.labels.tolist(), unseen.tolist()),
    )
    write_trial(path, _with_contamination(trial, system, tests, folder))
    run.clear_checkpoints()
    return trial


def rows_to_test(system: System, corpus: str, is_split: bool, splits: Splits) -> RawCorpus:
    """`is_split` says that a recipe uses the corpus. If none does, no rows need be held back for training."""
    if is_split or system.complete_rows:
        return reduced(splits.of(corpus, system.complete_rows).test, system.test_rows)
    return reduced(splits.test_only(corpus), system.test_rows)


def run_finished_model(system: System, detector: Detector, test: RawCorpus, bench: Bench) -> Trial:
    """Saved scores are reused while the model and the rows are the same. Otherwise they are replaced."""
    model = model_of(detector)
    identity = fingerprint(model.manifest, test.sha256(), test.raw_texts)
    path = trial_path(bench.folder, f"finished {system.title}", test.name)
    saved = read_trial(path)
    if saved and saved.identity == identity:
        return saved

    bench.say(f"Testing {system.title} on {len(test):,} rows of {test.name}.")
    answers = _answers(detector, test, bench)
    if model.is_outside:
        answers.contamination, size = UNKNOWN_TRAINING_DATA, model.manifest.details["bytes"]
    else:
        answers.contamination = _contamination(model.manifest.data, test, system)
        size = sum(map(len, model.scorer.files.values()))
    trial = Trial(
        format_version=FORMAT_VERSION,
        identity=identity,
        system=system.title,
        corpus=test.name,
        texts_per_second=_texts_per_second(detector, test),
        model=system.model,
        model_bytes=size,
        threshold=detector.threshold,
        tests={test.name: answers},
    )
    write_trial(path, trial)
    return trial


def _contamination(trained_on: Sequence[Fingerprint], test: Corpus, system: System) -> str:
    return contamination(trained_on, test, from_training_file=system.complete_rows or len(corpus_files(test.name)) == 1)


def _with_contamination(trial: Trial, system: System, tests: dict[str, RawCorpus], folder: Path) -> Trial:
    """Checks the data of a trained model's ancestors. Its own corpus, which it lists first, has no test text."""
    model = folder / trial.model
    for name, answers in trial.tests.items():
        if (model / MANIFEST_FILE).is_file():
            answers.contamination = _contamination(read_manifest(model).data[1:], tests[name], system)
        else:
            answers.contamination = UNKNOWN_TRAINING_DATA
    return trial


def _saved_and_reloaded(trained: Detector, folder: Path, test: RawCorpus, run: Run) -> Detector:
    trained.save(folder)
    detector = load(folder, threads=run.threads)
    few = _first_rows(test)
    with caching(run.progress):
        expected = _score(trained, few)
    if np.abs(_score(detector, few) - expected).max() > _SAME_PROBABILITY:
        raise RuntimeError(f"{folder} doesn't give the probabilities that it gave before it was saved")
    return detector


def _first_rows(test: RawCorpus) -> RawCorpus:
    return test.take(range(min(_TIMED_ROWS, len(test))))


def _texts_per_second(detector: Detector, test: RawCorpus) -> float:
    few = _first_rows(test)
    _score(detector, few.take([0]))  # so that loading an encoder isn't timed
    start = time.perf_counter()
    _score(detector, few)
    return len(few) / (time.perf_counter() - start)


def _probabilities(detector: Detector, logits: Floats) -> Floats:
    model = model_of(detector)
    return model.from_log_odds(model.manifest.calibration.log_odds(logits))


def _score(detector: Detector, corpus: RawCorpus) -> Floats:
    """A corpus is free of label tags, so they can't count here as they do in `predict`."""
    model = model_of(detector)
    texts = corpus.untagged_raw_texts() if model.is_outside else corpus.texts
    return _probabilities(detector, model.scorer.logits(texts, corpus.contexts, corpus.metadata))


def _answers(detector: Detector, test: RawCorpus, bench: Bench) -> Answers:
    kinds = bench.splits.kinds(test.name, test)
    with caching(bench.run.progress):
        answers = Answers(test.sha256(), test.labels.tolist(), _score(detector, test).tolist(), kinds)
        branch_logits = getattr(model_of(detector).scorer.runtime, "branch_logits", None)
        if branch_logits:
            branches = sigmoid(branch_logits(test.texts))
            columns = np.column_stack([branches, branches.mean(axis=1)]).T.round(6).tolist()
            answers.branches = dict(zip([*BRANCHES, "plain average"], columns, strict=True))
    return answers
