"""Labelled texts, normalised and free of label tags."""

import hashlib
import json
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from deadpan.corpora.labels import parse_labels
from deadpan.features.metadata import Metadata
from deadpan.stats.odds import Floats, Labels
from deadpan.stats.splits import assign_folds
from deadpan.text import PIPELINE_VERSION
from deadpan.text.inputs import Prepared, as_list, as_strings, check_same_length, prepare
from deadpan.text.pipelines import PIPELINES, Pipeline
from deadpan.text.rules import Span

_NOT_WORD = re.compile(r"\W+")
_HOLDOUT_FOLDS = 5


def text_key(text: str) -> str:
    """Equal for copies of a text: its lower-cased word characters, if it has any."""
    return _NOT_WORD.sub("", text.lower()) or text


def prepare_labelled(
    texts: Iterable[object],
    labels: Iterable[object],
    contexts: Iterable[object] | None,
    pipeline: Pipeline = PIPELINES[PIPELINE_VERSION],
) -> tuple[Prepared, Labels]:
    """The rows that have a label and a text that can be scored."""
    strings, values = as_strings(texts, "texts"), as_list(labels, "labels")
    check_same_length(strings, values, "labels")
    parsed = parse_labels(values)
    labelled = ["" if label is None else text for text, label in zip(strings, parsed, strict=True)]
    prepared = prepare(labelled, contexts, pipeline=pipeline)
    return prepared, np.array([parsed[position] for position in prepared.positions], dtype=bool)


class Annotation(NamedTuple):
    """What a mixture may know of a text beyond its label."""

    share: float  # of its readers who called it sarcastic
    sentiment: float = math.nan  # as intended, from -1 to 1
    spans: tuple[Span, ...] = ()  # the sarcastic parts of the normalised text


@dataclass(frozen=True)
class Corpus:
    name: str
    texts: list[str]
    contexts: list[str]
    labels: Labels
    weight: float = 1.0
    credit: str = ""
    metadata: Sequence[Metadata] = ()
    annotations: Sequence[Annotation] = ()
    base_rate: float | None = None  # the share of sarcasm that training assumes, in place of the corpus's own
    labelled: bool = True  # if False, its labels mean nothing
    row_weights: Sequence[float] = ()  # how much each row counts in training and in its figures
    # For rows that weren't drawn at random, how many of their source's each stands for. NaN if that is unknown.
    sampling_weights: Sequence[float] = ()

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
            annotations=self.annotations and [self.annotations[row] for row in rows],
            row_weights=self.row_weights and [self.row_weights[row] for row in rows],
            sampling_weights=self.sampling_weights and [self.sampling_weights[row] for row in rows],
        )

    def training_weights(self) -> Floats:
        """Sampling weights aren't among them: drawing texts by their scores leaves each text's label as it was."""
        return np.array(self.row_weights or np.ones(len(self)), dtype=np.float64)

    def population_weights(self) -> Floats:
        """With these, a figure on the rows estimates the figure on all that they were drawn from."""
        return self.training_weights() * np.nan_to_num(np.array(self.sampling_weights or 1.0), nan=1.0)

    def annotations_or_labels(self) -> Sequence[Annotation]:
        return self.annotations or [Annotation(float(label)) for label in self.labels]

    def with_rows(self, rows: Sequence[tuple[str, Annotation]]) -> "Corpus":
        """With these normalised texts added, without contexts."""
        return replace(
            self,
            texts=[*self.texts, *(text for text, _ in rows)],
            contexts=self.contexts + [""] * len(rows),
            labels=np.append(self.labels, np.array([annotation.share > 0.5 for _, annotation in rows], dtype=bool)),
            annotations=[*self.annotations_or_labels(), *(annotation for _, annotation in rows)],
        )

    def keys(self) -> list[str]:
        return list(map(text_key, self.texts))

    def sha256(self) -> str:
        content: list[object] = [self.texts, self.contexts, self.labels.tolist(), *self.metadata]
        if any(own.spans or own.share not in (0, 1) or not math.isnan(own.sentiment) for own in self.annotations):
            content.append(self.annotations)
        if self.row_weights:
            content.append(self.row_weights)
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()


@dataclass(frozen=True)
class TrainingData:
    train: Sequence[Corpus]
    development: Sequence[Corpus] = field(default=())
    unlabelled: Sequence[Corpus] = field(default=())  # for a teacher to score: their labels mean nothing

    def for_a_student(self) -> list[Corpus]:
        """The training corpora, then the unlabelled ones."""
        return [*self.train, *(replace(corpus, labelled=False) for corpus in self.unlabelled)]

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
