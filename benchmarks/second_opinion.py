"""The most that a second opinion could find: the share of the customer test sets' sarcasm in a model's top scores.

python benchmarks/second_opinion.py CORPORA [MODEL]
"""

import sys
from math import ceil
from pathlib import Path

import numpy as np

import deadpan
from deadpan.corpora.files import read_labelled
from deadpan.evaluation import score_labelled
from deadpan.stats.intervals import wilson_interval
from deadpan.tables.table import ReadOptions

SHARES = (0.05, 0.1, 0.2)


def main(corpora: Path, model: str = "default") -> None:
    detector = deadpan.load(model)
    print("| Set | Sarcastic rows | Top 5% | Top 10% | Top 20% |\n|---|---|---|---|---|")
    for name in ("tweets", "reviews"):
        file = read_labelled(str(corpora / "customer" / "test" / f"{name}.csv"), ReadOptions(), None, None)
        scored = score_labelled(detector, file.texts, file.labels, None)
        ranked = scored.labels[np.argsort(-scored.probabilities, kind="stable")]
        cells = [name.capitalize(), f"{ranked.sum()} of {len(ranked):,}"]
        for share in SHARES:
            found = ranked[: ceil(share * len(ranked))].sum() / ranked.sum()
            cells.append("{:.0%} ({:.0%} to {:.0%})".format(found, *wilson_interval(found, ranked.sum())))
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
