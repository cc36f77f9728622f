"""From trials to figures with intervals, and paired tests between systems."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

import numpy as np

from deadpan.bench.trial import Answers, Trial
from deadpan.stats.bootstrap import Figures, interval, p_value, resampled
from deadpan.stats.metrics import measure

_NOT_SHOWN = ("identity", "held_out", "tests")


def _resampled(answers: Answers, threshold: float) -> Figures:
    return resampled(np.array(answers.labels), np.array(answers.probabilities), threshold)


def _figures(answers: Answers, threshold: float, values: Figures) -> dict[str, Any]:
    labels, probabilities = np.array(answers.labels), np.array(answers.probabilities)
    flags = probabilities >= threshold
    return asdict(measure(labels, probabilities, threshold)) | {
        "intervals": {name: interval(own) for name, own in values.items()},
        "kinds": {kind: {"rows": len(rows), "found": int(flags[rows].sum())} for kind, rows in answers.kinds.items()},
        "branches": {name: measure(labels, np.array(own), 0.5).accuracy for name, own in answers.branches.items()},
    }


def summarise(trials: Sequence[Trial]) -> dict[str, Any]:
    """Two systems are compared if they trained on the same corpus and were tested on the same rows."""
    runs, comparable = [], []
    for trial in trials:
        tests = {}
        for name, answers in trial.tests.items():
            values = _resampled(answers, trial.threshold)
            tests[name] = _figures(answers, trial.threshold, values)
            tests[name]["f1_at_chosen_threshold"] = interval(_resampled(answers, trial.chosen_threshold)["f1"])
            comparable.append(((trial.corpus, name, answers.rows_sha256), trial.system, values))
        held_out = _figures(trial.held_out, trial.threshold, _resampled(trial.held_out, trial.threshold))
        facts = {name: getattr(trial, name) for name in trial.__struct_fields__ if name not in _NOT_SHOWN}
        runs.append(facts | {"held_out": held_out, "tests": tests})
    comparisons = [
        {"corpus": rows[0], "test": rows[1], "system": one, "against": other}
        | {
            name: {"difference": interval(first[name] - second[name]), "p": p_value(first[name] - second[name])}
            for name in ("accuracy", "f1", "auroc")
        }
        for (rows, one, first), (other_rows, other, second) in combinations(comparable, 2)
        if rows == other_rows
    ]
    return {"runs": runs, "comparisons": comparisons}
