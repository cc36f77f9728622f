"""The figures of docs/claims.md that `deadpan bench` doesn't print: ridge's learning curve and fuzzy's branches.

    python benchmarks/claims.py claims/

The folder is the output of `deadpan bench --config configs/claims.toml`.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from deadpan.stats.bootstrap import interval, resampled
from deadpan.stats.odds import Floats

PAPERS_ROWS = 808_596


def shown(values: Floats) -> str:
    return "{:.3f} ({:.3f}-{:.3f})".format(*interval(values))


def learning_curve(trials: list[dict[str, Any]]) -> None:
    """Fits accuracy as a straight line in the logarithm of the rows, again in each resample of the test rows."""
    accuracies = {}
    for trial in trials:
        if trial["recipe"] == "ridge" and trial["corpus"] == "reddit" and not trial["settings"]["metadata"]:
            test = trial["tests"]["reddit"]
            figures = resampled(np.array(test["labels"]), np.array(test["probabilities"]), trial["threshold"])
            accuracies[trial["rows"]] = figures["accuracy"]
    if len(accuracies) < 2:
        print("A learning curve needs runs of ridge at two sizes or more.")
        return
    for rows in sorted(accuracies):
        print(f"ridge on {rows:,} rows: accuracy {shown(accuracies[rows])}")
    slope, intercept = np.polyfit(np.log2(list(accuracies)), np.array(list(accuracies.values())), 1)
    print(f"Gain for each doubling: {shown(slope)}")
    print(f"Estimate for {PAPERS_ROWS:,} rows: {shown(intercept + slope * np.log2(PAPERS_ROWS))}")


def branches(trials: list[dict[str, Any]]) -> None:
    for trial in trials:
        test = trial["tests"][trial["corpus"]]
        for name, probabilities in test["branches"].items():
            figures = resampled(np.array(test["labels"]), np.array(probabilities), 0.5)
            scores = f"accuracy {shown(figures['accuracy'])}, AUROC {shown(figures['auroc'])}"
            print(f"{trial['system']} on {trial['corpus']}, {name}: {scores}")


if __name__ == "__main__":
    finished = [json.loads(path.read_bytes()) for path in sorted(Path(sys.argv[1], "trials").glob("*.json"))]
    learning_curve(finished)
    branches(finished)
