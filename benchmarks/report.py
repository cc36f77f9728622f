"""How near a report comes to the truth on customers' text: its share without labels, and its topics.

python benchmarks/report.py CORPORA [MODEL]
"""

import csv
import gzip
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from sklearn.metrics import adjusted_mutual_info_score

import deadpan
from deadpan.insight.customers import reads_like_customers, trade_word_density
from deadpan.insight.topics import OTHER, find_topics
from deadpan.reports.shares import Shares
from deadpan.reports.topics import word_encoder
from deadpan.scoring.record import known_errors

Rows = list[dict[str, str]]


def read(path: Path) -> Rows:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def texts_of(rows: Rows) -> list[str]:
    return [row["text"] for row in rows]


def probabilities_of(detector: deadpan.Detector, rows: Rows) -> np.ndarray:
    return np.array([prediction.probability or 0.0 for prediction in detector.predict(texts_of(rows))])


def shares(detector: deadpan.Detector, rows: Rows) -> None:
    """Each source is estimated from the error rates of all sets, then from those of the other sources alone."""
    known = known_errors(detector)
    print("| Source | Rows | Truth | Flagged | Estimate | With its own set left out |\n|---|---|---|---|---|---|")
    for source in sorted({row["source"] for row in rows}):
        own = [row for row in rows if row["source"] == source]
        probabilities = probabilities_of(detector, own)
        flags, no_labels = probabilities >= detector.threshold, np.full(len(own), np.nan)
        others = {name: errors for name, errors in zip(known.names, known.sets, strict=True) if source not in name}
        cells = [source, f"{len(own):,}", f"{np.mean([row['label'] == '1' for row in own]):.1%}", f"{flags.mean():.1%}"]
        for rates in (known, replace(known, names=list(others), sets=list(others.values()))):
            like_customers = reads_like_customers(texts_of(own))
            estimate = Shares(probabilities, flags, no_labels, rates, like_customers, detector.base_rate).estimate
            cells.append("{:.1%} ({:.1%} to {:.1%})".format(*estimate))
        print(f"| {' | '.join(cells)} |")


def topics(detector: deadpan.Detector, rows: Rows) -> None:
    """Against the reasons that a crowd gave for the airline complaints."""
    flagged = [row for row, p in zip(rows, probabilities_of(detector, rows), strict=True) if p >= detector.threshold]
    found = find_topics(texts_of(flagged), texts_of(rows[:3000]), word_encoder(detector))
    judged = [index for index, row in enumerate(flagged) if row["reason"] not in ("", "Can't Tell")]
    reasons, numbers = np.array([flagged[index]["reason"] for index in judged]), found.of_texts[judged]
    right = 0
    for number, words in enumerate(found.words):
        [(reason, count)] = Counter(reasons[numbers == number]).most_common(1)
        right += count
        print(f"{', '.join(words)}: {count} of {(numbers == number).sum()} are {reason}")
    in_a_topic = reasons[numbers != OTHER]
    print(
        f"Of {len(reasons)} flagged rows with a reason, {len(in_a_topic)} have a topic. Its commonest reason is theirs "
        f"for {right / len(in_a_topic):.0%}, against {Counter(in_a_topic).most_common(1)[0][1] / len(in_a_topic):.0%} "
        f"with one topic for all. Adjusted mutual information: {adjusted_mutual_info_score(reasons, numbers):.2f}."
    )


def main(corpora: Path, model: str = "default") -> None:
    detector = deadpan.load(model)
    customers = [row for name in ("tweets", "reviews") for row in read(corpora / "customer" / "dev" / f"{name}.csv")]
    shares(detector, customers)
    for path in [*sorted(corpora.glob("customer/dev/*.csv")), *sorted(corpora.glob("dev/*.csv"))]:
        print(f"Words of trade in {path.relative_to(corpora)}: {trade_word_density(texts_of(read(path))):.1%}")
    topics(detector, [row for row in read(corpora / "customer" / "train.csv.gz") if row["source"] == "airline"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
