"""Training one system on one corpus, and what is kept of it."""

import hashlib
import re
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from deadpan.atomic import replace_on_success
from deadpan.bench.plan import System
from deadpan.bench.splits import Splits, reduced, without_copies
from deadpan.corpora.corpus import Corpus, TrainingData
from deadpan.detector import Detector, load, model_of
from deadpan.errors import DeadpanError
from deadpan.features.cache import caching
from deadpan.models.runtimes.papers.fuzzy_logic import BRANCHES
from deadpan.recipes.registry import Recipe
from deadpan.recipes.user_data import big_enough
from deadpan.stats.calibration import choose_threshold
from deadpan.stats.odds import Floats, sigmoid
from deadpan.training.run import Run

_TIMED_ROWS = 64
_SAME_PROBABILITY = 0.01


class Answers(Struct):
    """A system's probabilities for some labelled rows."""

    rows_sha256: str
    labels: list[bool]
    probabilities: list[float]
    kinds: dict[str, list[int]] = {}
    branches: dict[str, list[float]] = {}


class Trial(Struct):
    identity: str
    system: str
    recipe: str
    corpus: str
    settings: dict[str, Any]
    changed_settings: dict[str, Any]
    rows: int
    rows_available: int
    copies_dropped: int  # training rows that repeated a test text
    seconds: float
    texts_per_second: float
    model: str
    model_bytes: int
    threshold: float
    chosen_threshold: float  # for the best F1 on held-out training rows
    details: dict[str, Any]
    held_out: Answers
    tests: dict[str, Answers]


def _probabilities(detector: Detector, logits: Floats) -> Floats:
    model = model_of(detector)
    return model.from_log_odds(model.manifest.calibration.log_odds(logits))


def _score(detector: Detector, corpus: Corpus) -> Floats:
    """A corpus is free of label tags, so they can't count here as they do in `predict`."""
    return _probabilities(detector, model_of(detector).scorer.logits(corpus.texts, corpus.contexts, corpus.metadata))


def _answers(detector: Detector, test: Corpus, kinds: dict[str, list[int]]) -> Answers:
    answers = Answers(test.sha256(), test.labels.tolist(), _score(detector, test).tolist(), kinds)
    if branch_logits := getattr(model_of(detector).scorer.runtime, "branch_logits", None):
        branches = sigmoid(branch_logits(test.texts))
        columns = np.column_stack([branches, branches.mean(axis=1)]).T.round(6).tolist()
        answers.branches = dict(zip([*BRANCHES, "plain average"], columns, strict=True))
    return answers


def _file_name(system: System, corpus: str) -> str:
    readable = re.sub(r"[^A-Za-z0-9]+", "-", f"{system.title} {Path(corpus).name}").strip("-").lower()[:80]
    return f"{readable}-{hashlib.sha256(repr((system.title, corpus)).encode()).hexdigest()[:6]}"


def _finished(path: Path, identity: str) -> Trial | None:
    if not path.is_file():
        return None
    try:
        trial = msgspec.json.decode(path.read_bytes(), type=Trial)
    except msgspec.DecodeError as error:
        raise DeadpanError(f"{path} is damaged: {error}. Delete it to run that trial again.") from error
    if trial.identity != identity:
        raise DeadpanError(f"{path} is of other data or settings. Delete it, or name another folder with -o.")
    return trial


def run_trial(
    system: System, recipe: Recipe, corpus: str, splits: Splits, folder: Path, run: Run, say: Callable[[str], None]
) -> Trial:
    """A trial that `folder` holds already is not run again. Test rows reach only the saved and reloaded model."""
    whole_tests = {name: splits.of(name, system.complete_rows).test for name in [corpus, *system.also_test]}
    tests = {name: reduced(test, system.test_rows) for name, test in whole_tests.items()}
    official = splits.of(corpus, system.complete_rows).train
    available = without_copies(official, list(whole_tests.values()))
    train = big_enough(reduced(available, system.rows))
    parts = [recipe.name, recipe.settings, train.sha256(), {name: test.sha256() for name, test in tests.items()}]
    identity, name = hashlib.sha256(repr(parts).encode()).hexdigest(), _file_name(system, corpus)
    if trial := _finished(path := folder / "trials" / f"{name}.json", identity):
        return trial

    say(f"Training {system.title} on {len(train):,} rows of {corpus}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    run = Run(run.threads, path.with_suffix(".checkpoint"), run.checkpoint_seconds, run.progress)
    start = time.perf_counter()
    fitted = recipe.fit(TrainingData([train]), run)
    trained = recipe.detector(fitted)
    seconds = time.perf_counter() - start
    trained.save(model := folder / "models" / name)
    detector = load(model, threads=run.threads)
    timed = tests[corpus].take(range(min(_TIMED_ROWS, len(tests[corpus]))))
    with caching(run.progress):
        expected = _score(trained, timed)
        answers = {name: _answers(detector, test, splits.kinds(name, test)) for name, test in tests.items()}
    _score(detector, timed.take([0]))  # so that loading an encoder isn't timed
    start = time.perf_counter()
    found = _score(detector, timed)
    rate = len(timed) / (time.perf_counter() - start)
    if np.abs(found - expected).max() > _SAME_PROBABILITY:
        raise RuntimeError(f"{model} doesn't give the probabilities that it gave before it was saved")

    [(held_out, logits)] = fitted.held_out
    unseen = _probabilities(detector, logits)
    trial = Trial(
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
        texts_per_second=rate,
        model=model.relative_to(folder).as_posix(),
        model_bytes=sum(file.stat().st_size for file in model.iterdir()),
        threshold=detector.threshold,
        chosen_threshold=choose_threshold(unseen, held_out.labels, np.ones(len(unseen))),
        details=fitted.details,
        held_out=Answers(held_out.sha256(), held_out.labels.tolist(), unseen.tolist()),
        tests=answers,
    )
    with replace_on_success(path) as file:
        file.write(msgspec.json.encode(trial))
    run.clear_checkpoints()
    return trial
