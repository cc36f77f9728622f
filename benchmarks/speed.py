"""Texts a second of the shipped models and of three baselines, as a ratio to the first system.

    python benchmarks/speed.py TEXTS.csv [ROUNDS] [--texts N] [--single] [--only SYSTEM ...]

Needs the `papers` extra, and the columns `text` and `label`. The systems take turns, so that a busy machine slows all
alike. The two neural baselines read only the first 512 tokens of a long text, while Deadpan reads all of it.
"""

import argparse
import csv
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import onnxruntime
from huggingface_hub import hf_hub_download
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from transformers import AutoTokenizer, pipeline

import deadpan

System = Callable[[list[str]], object]

BATCH = 32
SYSTEMS = ("pipeline", "onnxruntime", "scikit-learn", "best", "default", "open", "fast")


def plain_onnxruntime() -> System:
    """The encoder that `default` was made from, in full precision and padded batches."""
    session = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
    tokenizer = AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    return lambda texts: [
        session.run(None, dict(tokenizer(texts[at : at + BATCH], padding=True, truncation=True, return_tensors="np")))
        for at in range(0, len(texts), BATCH)
    ]


def system(name: str, labels: dict[str, str]) -> System:
    if name == "pipeline":
        classify = pipeline("text-classification", model="FacebookAI/roberta-base", device="cpu")
        return lambda texts: classify(texts, batch_size=BATCH, truncation=True)
    if name == "scikit-learn":
        model = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression())
        return model.fit(list(labels), list(labels.values())).predict_proba
    return plain_onnxruntime() if name == "onnxruntime" else deadpan.load(name).predict


def main(path: Path, rounds: int, texts: int | None, single: bool, only: list[str]) -> None:
    with path.open(newline="", encoding="utf-8") as file:
        labels = {row["text"]: row["label"] for row in csv.DictReader(file)}  # a repeated text would be free
    timed = list(labels)[:texts]
    calls = [[text] for text in timed] if single else [timed]
    systems = {name: system(name, labels) for name in only}
    seconds: dict[str, list[float]] = {name: [] for name in systems}
    for _ in range(rounds):
        for name, score in systems.items():
            score([f"A warm-up, number {number}." for number in range(BATCH)])
            start = time.perf_counter()
            for call in calls:
                score(call)
            seconds[name].append(time.perf_counter() - start)
    print(f"{len(timed):,} distinct texts in {len(calls):,} calls, median of {rounds} rounds")
    for name, times in seconds.items():
        ratio = median(seconds[only[0]]) / median(times)
        print(f"{name:12} {len(timed) / median(times):9,.1f} texts/s {ratio:8,.2f} times {only[0]}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("rounds", type=int, nargs="?", default=3)
    parser.add_argument("--texts", type=int, help="time only the first ones")
    parser.add_argument("--single", action="store_true", help="give one text to each call")
    parser.add_argument("--only", nargs="+", default=SYSTEMS, metavar="SYSTEM")
    main(**vars(parser.parse_args()))
