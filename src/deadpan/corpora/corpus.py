"""Labelled texts, normalised and free of label tags."""

import hashlib
import json
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from deadpan.corpora.labels import parse_labels
from deadpan.features.metadata import Metadata
from deadpan.stats.odds import Labels
from deadpan.stats.splits import assign_folds
from deadpan.text.inputs import Prepared, as_list, as_strings, check_same_length, prepare

_NOT_WORD = re.compile(r"\W+")
_HOLDOUT_FOLDS = 5


def text_key(text: str) -> str:
    """Equal for copies of a text: its lower-cased word characters, if it has any."""
    return _NOT_WORD.sub("", text.lower()) or text


def prepare_labelled(
    texts: Iterable[object], labels: Iterable[object], contexts: Iterable[object] | None
) -> tuple[Prepared, Labels]:
    """The rows that have a label and a text that can be scored."""
    strings, values = as_strings(texts, "texts"), as_list(labels, "labels")
    check_same_length(strings, values, "labels")
    parsed = parse_labels(values)
    prepared = prepare(["" if label is None else text for text, label in zip(strings, parsed, strict=True)], contexts)
    return prepared, np.array([parsed[position] for position in prepared.positions], dtype=bool)


@dataclass(frozen=True)
class Corpus:
    name: str
    texts: list[str]
    contexts: list[str]
    labels: Labels
    weight: float = 1.0
    credit: str = ""
    metadata: Sequence[Metadata] = ()

    def __len__(self) -> int:
        return len(self.texts)

    @property
    def has_both_classes(self) -> bool:
        return bool(self.labels.any() and not self.labels.all())

    def take(self, rows: Iterable[int]) -> "Corpus":
        rows = list(rows)
        return replace(
            self,
            texts=[self.texts[row] for row in rows],
            contexts=[self.contexts[row] for row in rows],
            labels=self.labels[rows],
            metadata=self.metadata and [self.metadata[row] for row in rows],
        )

    def keys(self) -> list[str]:
        return list(map(text_key, self.texts))

    def sha256(self) -> str:
        content = [self.texts, self.contexts, self.labels.tolist(), *self.metadata]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()


@dataclass(frozen=True)
class TrainingData:
    train: Sequence[Corpus]
    development: Sequence[Corpus] = field(default=())
    unlabelled: Sequence[Corpus] = field(default=())  # for a teacher to score: their labels mean nothing

    def with_development(self, seed: int) -> "TrainingData":
        """Holds a fifth of each corpus out, unless development sets were given."""
        if self.development:
            return self
        train, development = [], []
        for corpus in self.train:
            held_out = assign_folds(corpus.keys(), corpus.labels, _HOLDOUT_FOLDS, seed) == 0
            train.append(corpus.take(np.flatnonzero(~held_out)))
            development.append(corpus.take(np.flatnonzero(held_out)))
        return TrainingData(train, development, self.unlabelled)
