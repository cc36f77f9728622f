"""What a model's early exits cost and save, against running every layer on every text.

python benchmarks/exits.py MODEL SETS.csv ...

Each file needs the columns `text` and `label`, and may have `context` and `polarity`.
"""

import csv
import sys
import time
from pathlib import Path

import numpy as np
from msgspec.structs import replace

import deadpan
from deadpan.detector import model_of
from deadpan.models.scorer import Scorer
from deadpan.stats.metrics import auroc, average_precision
from deadpan.text.inputs import prepare

SIGNS = {"positive": 1, "negative": -1}


def figures(scorer: Scorer, rows: list[dict[str, str]]) -> tuple[str, float]:
    """The scores in words, and the seconds that scoring took."""
    prepared = prepare([row["text"] for row in rows], [row.get("context") for row in rows])
    start = time.perf_counter()
    logits = scorer.logits(prepared.texts, prepared.contexts)
    seconds = time.perf_counter() - start
    labels = np.array([rows[position]["label"] == "1" for position in prepared.positions])
    signs = np.array([SIGNS.get(rows[position].get("polarity", ""), 0) for position in prepared.positions])
    line = f"average precision {average_precision(labels, logits):.3f}, AUROC {auroc(labels, logits):.3f}"
    sentiments = scorer.outputs(prepared.texts, prepared.contexts, sentiment=True)[1] if signs.any() else None
    if sentiments is not None:
        line += f", right sign {np.mean((sentiments * signs > 0)[signs != 0]):.1%}"
    return line, seconds


def main(model: str, *paths: str) -> None:
    cascade = model_of(deadpan.load(model)).scorer
    without_exits = replace(cascade.architecture, options=cascade.architecture.options | {"exits": []})
    whole = Scorer(without_exits, cascade.files)
    for path in paths:
        with Path(path).open(newline="", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        (before, slow), (after, quick) = figures(whole, rows), figures(cascade, rows)
        print(f"{path}\n  every layer: {before}\n  with exits:  {after}, {slow / quick:.1f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
