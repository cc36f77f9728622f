"""How well explanations, intended sentiment and long texts work, on development data.

python benchmarks/insight.py CORPORA [MODEL]
"""

import csv
import random
import re
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

import deadpan

Rows = list[dict[str, str]]


def read(path: Path) -> Rows:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def column(rows: Rows, name: str) -> list[str]:
    return [row[name] for row in rows]


def without(text: str, spans: list[tuple[int, int]]) -> str:
    for start, end in sorted(spans, reverse=True):
        text = text[:start] + text[end:]
    return text if text.strip() else "."


def deletions(detector: deadpan.Detector, rows: Rows) -> None:
    rng = random.Random(0)
    predictions = detector.predict(column(rows, "text"), column(rows, "context"), explain="flagged")
    flagged = [(row, prediction) for row, prediction in zip(rows, predictions, strict=True) if prediction.sarcastic]
    versions: list[list[str]] = [[], []]
    for row, prediction in flagged:
        text, spans = row["text"], [span[:2] for span in prediction.spans]
        words = [word.span() for word in re.finditer(r"\S+", text)]
        count = sum(len(text[start:end].split()) for start, end in spans)
        versions[0].append(without(text, spans))
        versions[1].append(without(text, rng.sample(words, min(count, len(words)))))
    before = np.mean([prediction.probability for _, prediction in flagged])
    contexts = [row["context"] for row, _ in flagged]
    key, other = (before - np.mean([p.probability for p in detector.predict(texts, contexts)]) for texts in versions)
    print(f"{len(flagged):,} flagged texts: -{key:.3f} without highlights, -{other:.3f} without random words")


def cost(detector: deadpan.Detector, tweets: list[str]) -> None:
    def seconds(explain: bool) -> float:
        start = time.perf_counter()
        detector.predict(tweets, explain=explain)
        return time.perf_counter() - start

    print(f"Explaining tweets: {median(seconds(True) / seconds(False) for _ in range(3)):.0f} times scoring them")


def signs(detector: deadpan.Detector, name: str, texts: list[str], truth: list[float]) -> None:
    pairs = [(p.literal_sentiment, p.intended_sentiment) for p in detector.predict(texts, sentiment=True)]
    kept = [(*pair, sign) for pair, sign in zip(pairs, truth, strict=True) if pair[0] and sign]
    literal, intended, wanted = np.sign(kept).T
    print(f"Right sign, {len(kept)} {name}: {np.mean(literal == wanted):.1%} to {np.mean(intended == wanted):.1%}")


def lengths(detector: deadpan.Detector, reviews: Rows) -> None:
    reviews = sorted(reviews, key=lambda row: len(row["text"]))
    flags = np.array([p.sarcastic for p in detector.predict(column(reviews, "text"))])
    sarcastic = np.array(column(reviews, "label")) == "1"
    for name, rows in (("sincere", ~sarcastic), ("sarcastic", sarcastic)):
        thirds = ", ".join(f"{third.mean():.0%}" for third in np.array_split(flags[rows], 3))
        print(f"Flagged of {rows.sum()} {name} reviews, from the shortest third to the longest: {thirds}")


def main(corpora: Path, model: str = "default") -> None:
    detector = deadpan.load(model)
    dev = {name: read(corpora / "dev" / f"{name}.csv") for name in ("reddit", "conversations", "reviews", "ordinary")}
    deletions(detector, dev["reddit"] + dev["conversations"] + dev["reviews"])
    cost(detector, column(read(corpora / "isarcasm" / "train.En.csv")[::25], "tweet"))
    polar = read(corpora / "sentiment" / "polarity.csv")
    signs(
        detector, "polarity rows", column(polar, "text"), [1 if row["polarity"] == "positive" else -1 for row in polar]
    )
    rated = [row for row in dev["ordinary"] if row["rating"]]
    signs(detector, "rated ordinary rows", column(rated, "text"), [float(row["rating"]) for row in rated])
    lengths(detector, dev["reviews"])


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
