"""What a labelled file holds: its balance, its duplicates, what leaks its labels, and what it shares with others."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from deadpan.corpora.corpus import Corpus
from deadpan.corpora.files import LabelledFile
from deadpan.corpora.leaks import Leak, find_leaks


@dataclass(frozen=True)
class Audit:
    rows: int
    sarcastic_rows: int
    skipped_rows: int  # with no label, or with a text that can't be scored
    duplicate_rows: int  # that repeat the words of an earlier one
    conflicting_texts: int  # that have both labels
    overlap: dict[str, int]  # for each other split, its rows whose text is in this file too
    leaks: list[Leak]


def audit(file: LabelledFile, other_splits: Mapping[str, Corpus]) -> Audit:
    corpus = file.corpus("")
    keys = corpus.keys()
    labels_of = Counter(key for key, _ in set(zip(keys, corpus.labels.tolist(), strict=True)))
    return Audit(
        rows=len(corpus),
        sarcastic_rows=int(corpus.labels.sum()),
        skipped_rows=len(file.texts) - len(corpus),
        duplicate_rows=len(keys) - len(labels_of),
        conflicting_texts=sum(count > 1 for count in labels_of.values()),
        overlap={name: sum(map(labels_of.__contains__, other.keys())) for name, other in other_splits.items()},
        leaks=find_leaks(file),
    )
