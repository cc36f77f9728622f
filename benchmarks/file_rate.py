"""The rate of `deadpan predict` on a CSV file, as a share of the library's rate on the same texts.

    python benchmarks/file_rate.py TEXTS.csv [MODEL] [ROUNDS]

Needs the column `text`. Both use one thread and are timed in processor seconds, so a busy machine matters little. The
command's time includes starting Python and loading the model. The library's is that of one call to `predict`.
"""

import csv
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import deadpan


def command_seconds(path: str, model: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        flags = ["-o", Path(folder, "scored.csv"), "--model", model, "--threads", "1"]
        subprocess.run([sys.executable, "-m", "deadpan", "predict", path, *flags], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def library_seconds(texts: list[str], model: str) -> float:
    detector = deadpan.load(model, threads=1)
    start = time.process_time()
    detector.predict(texts)
    return time.process_time() - start


def main(path: str, model: str = "default", rounds: str = "3") -> None:
    with Path(path).open(newline="", encoding="utf-8") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    pairs = [(library_seconds(texts, model), command_seconds(path, model)) for _ in range(int(rounds))]
    library, command = map(median, zip(*pairs, strict=True))
    print(f"{len(texts):,} rows with {model}, median of {rounds} rounds")
    print(f"library {library:.2f} s, command {command:.2f} s: {library / command:.0%} of the library's rate")


if __name__ == "__main__":
    main(*sys.argv[1:])
