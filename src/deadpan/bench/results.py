"""From trials to figures with intervals, and paired tests between systems."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from deadpan.bench.saved import Answers, Trial
from deadpan.stats.bootstrap import Figures, interval, paired_test, resampled
from deadpan.stats.metrics import measure

_NOT_SHOWN = ("format_version", "identity", "held_out", "tests")


class _Result(NamedTuple):
    """One trial on one of its test sets."""

    trial: Trial
    test: str
    answers: Answers
    resamples: Figures


def _resampled(answers: Answers, threshold: float) -> Figures:
    return resampled(np.array(answers.labels), np.array(answers.probabilities), threshold)


def _figures(answers: Answers, threshold: float, resamples: Figures) -> dict[str, Any]:
    labels, probabilities = np.array(answers.labels), np.array(answers.probabilities)
    flags = probabilities >= threshold
    return asdict(measure(labels, probabilities, threshold)) | {
        "intervals": {name: interval(own) for name, own in resamples.items()},
        "kinds": {kind: {"rows": len(rows), "found": int(flags[rows].sum())} for kind, rows in answers.kinds.items()},
        "branches": {name: measure(labels, np.array(own), 0.5).accuracy for name, own in answers.branches.items()},
    }


def _test_figures(result: _Result) -> dict[str, Any]:
    chosen = result.trial.chosen_threshold
    return _figures(result.answers, result.trial.threshold, result.resamples) | {
        "f1_at_chosen_threshold": None if chosen is None else interval(_resampled(result.answers, chosen)["f1"]),
        "contamination": result.answers.contamination,
    }


def _run(trial: Trial, results: list[_Result]) -> dict[str, Any]:
    run = {name: getattr(trial, name) for name in trial.__struct_fields__ if name not in _NOT_SHOWN}
    run["held_out"] = None
    if trial.held_out:
        run["held_out"] = _figures(trial.held_out, trial.threshold, _resampled(trial.held_out, trial.threshold))
    return run | {"tests": {result.test: _test_figures(result) for result in results if result.trial is trial}}


def _are_comparable(one: _Result, other: _Result) -> bool:
    """They need the same test rows and, if both were trained here, the same training corpus."""
    if (one.test, one.answers.rows_sha256) != (other.test, other.answers.rows_sha256):
        return False
    return one.trial.corpus == other.trial.corpus or not (one.trial.recipe and other.trial.recipe)


def _comparison(one: _Result, other: _Result) -> dict[str, Any]:
    return {
        "corpus": (one if one.trial.recipe else other).trial.corpus,
        "test": one.test,
        "system": one.trial.system,
        "against": other.trial.system,
        "contaminated": bool(one.answers.contamination or other.answers.contamination),
    } | paired_test(one.resamples, other.resamples)


def summarise(trials: Sequence[Trial]) -> dict[str, Any]:
    """The content of results.json."""
    results = [
        _Result(trial, name, answers, _resampled(answers, trial.threshold))
        for trial in trials
        for name, answers in trial.tests.items()
    ]
    return {
        "runs": [_run(trial, results) for trial in trials],
        "comparisons": [_comparison(*pair) for pair in combinations(results, 2) if _are_comparable(*pair)],
    }
