"""The peak memory of training `ridge` on a million rows. Linux or macOS.

    python benchmarks/ridge_memory.py reddit/train.csv.gz [--set folds=2]

Needs the `papers` extra. A smaller corpus is filled up by giving its comments and parents new partners and a number.
"""

import csv
import gzip
import random
import sys
import tempfile
from pathlib import Path

from footprint import measure

ROWS = 1_000_000


def main(source: Path, *flags: str) -> None:
    with (gzip.open if source.suffix == ".gz" else open)(source, "rt", newline="", encoding="utf-8") as file:
        rows = [(row["label"], row["comment"], row["parent_comment"]) for row in csv.DictReader(file)]
    parents = [parent for _, _, parent in rows if parent]
    rng = random.Random(0)
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "in.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file)
            writer.writerow(["label", "comment", "parent"])
            for number in range(ROWS):
                label, comment, _ = rows[number % len(rows)]
                writer.writerow([label, f"{comment} {number}" if number >= len(rows) else comment, rng.choice(parents)])
        command = ["train", Path(folder, "in.csv"), "-o", Path(folder, "model"), "--context-column", "parent"]
        seconds, peak = measure(*command, "--recipe", "ridge", *flags)
    print(f"ridge on {ROWS:,} rows: {seconds:.0f} s, peak {peak / 1024:.1f} GiB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
