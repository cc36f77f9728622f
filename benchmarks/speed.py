"""Texts a second of the shipped models, as a ratio to the transformers pipeline on roberta-base.

    python benchmarks/speed.py TEXTS.csv [ROUNDS]

Needs the `train` extra. The systems take turns, so that a busy machine slows all alike.
"""

import csv
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from transformers import pipeline

import deadpan

BASELINE = "roberta-base pipeline"


def main(path: Path, rounds: int = 3) -> None:
    with path.open(newline="", encoding="utf-8") as file:
        texts = list(dict.fromkeys(row["text"] for row in csv.DictReader(file)))  # a repeated text would be free
    baseline = pipeline("text-classification", model="FacebookAI/roberta-base", device="cpu")
    systems: dict[str, Callable[[list[str]], object]] = {
        BASELINE: lambda texts: baseline(texts, batch_size=32, truncation=True),
        "default": deadpan.load("default").predict,
        "fast": deadpan.load("fast").predict,
    }
    seconds: dict[str, list[float]] = {name: [] for name in systems}
    for _ in range(rounds):
        for name, score in systems.items():
            score(texts[:64])
            start = time.perf_counter()
            score(texts)
            seconds[name].append(time.perf_counter() - start)
    print(f"{len(texts):,} distinct texts, median of {rounds} rounds")
    for name, times in seconds.items():
        ratio = median(seconds[BASELINE]) / median(times)
        print(f"{name:22} {len(texts) / median(times):9,.0f} texts/s {ratio:8,.1f} times the baseline")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
