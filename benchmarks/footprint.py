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


def measure(*arguments: str | Path, program: tuple[str, str] = ("-m", "deadpan")) -> tuple[float, float]:
    """Seconds and peak MiB of a new process."""
    start = time.perf_counter()
    command = [sys.executable, *program, *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def write_rows(path: Path, count: int) -> None:
    rng = random.Random(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "shop", "day", "stars", "text"])
        for row in range(count):
            day = f"2024-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"
            text = f"{' '.join(rng.choices(WORDS, k=rng.randint(4, 24)))}, {row}."
            writer.writerow([row, rng.randrange(50), day, rng.randint(1, 5), text])


def main() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # as Deadpan sets it, but the baseline doesn't import Deadpan
    imports = ("-c", "import onnxruntime, tokenizers")
    rounds = [(measure(program=imports)[0], measure("check", "Oh good, another outage.")[0]) for _ in range(7)]
    bare, check = map(median, zip(*rounds, strict=True))
    print(f"check: median {check:.2f} s, {check / bare:.1f} times the {bare:.2f} s of importing its two libraries")
    print("check with best: {:.1f} s, peak {:.0f} MiB".format(*measure("check", "Oh, joy.", "--model", "best")))
    with tempfile.TemporaryDirectory() as folder:
        for count in (200_000, 2_000_000):
            write_rows(Path(folder, "in.csv"), count)
            seconds, peak = measure("predict", Path(folder, "in.csv"), "-o", Path(folder, "out.csv"), "--model", "fast")
            print(f"fast on {count:,} rows: {seconds:.0f} s, peak {peak:.0f} MiB")
        write_rows(Path(folder, "in.csv"), 1_000_000)
        measure("predict", Path(folder, "in.csv"), "-o", Path(folder, "out.csv"), "--model", "fast", "--sentiment")
        flags = ["--by", "shop", "--time-column", "day", "--rating-column", "stars"]
        seconds, peak = measure("report", Path(folder, "out.csv"), "-o", page := Path(folder, "report.html"), *flags)
        print(f"report on 1,000,000 rows: {seconds:.0f} s, peak {peak:.0f} MiB, {page.stat().st_size / 1e3:.0f} kB")


if __name__ == "__main__":
    main()
