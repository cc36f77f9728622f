"""The command's start-up time, and its peak memory as a file grows. Linux or macOS.

python benchmarks/footprint.py
"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

WORDS = "oh great another delay the parcel came late again I love waiting thanks so much for nothing it works".split()  # noqa: SIM905


def measure(*arguments: str | Path) -> tuple[float, float]:
    """Seconds and peak MiB of a new process."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "deadpan", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def write_rows(path: Path, count: int) -> None:
    rng = random.Random(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        writer.writerows([row, f"{' '.join(rng.choices(WORDS, k=rng.randint(4, 24)))}, {row}."] for row in range(count))


def main() -> None:
    starts = [measure("check", "Oh good, another outage.")[0] for _ in range(7)]
    print(f"check: median {median(starts):.2f} s, slowest {max(starts):.2f} s")
    with tempfile.TemporaryDirectory() as folder:
        for count in (200_000, 2_000_000):
            write_rows(Path(folder, "in.csv"), count)
            seconds, peak = measure("predict", Path(folder, "in.csv"), "-o", Path(folder, "out.csv"), "--model", "fast")
            print(f"fast on {count:,} rows: {seconds:.0f} s, peak {peak:.0f} MiB")


if __name__ == "__main__":
    main()
