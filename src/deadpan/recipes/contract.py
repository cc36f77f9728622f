"""What every recipe takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct

from deadpan.corpora.corpus import Corpus, TrainingData
from deadpan.corpora.overlap import hash_sample
from deadpan.models.manifest import Fingerprint, Positive, Rate, Share
from deadpan.models.scorer import Scorer
from deadpan.stats.metrics import Evaluation
from deadpan.stats.odds import Floats

# For models that score sentences. At 8, a text scores nearly as its most sarcastic passage does.
SENTENCE_MODEL_SHARPNESS = 8.0


class Settings(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """What all recipes can be told. docs/training.md explains the fields."""

    seed: Annotated[int, Meta(ge=0, lt=2**32)] = 42
    base_rate: Rate | None = None
    threshold: Share | None = None
    max_false_alarms: Rate | None = None
    passage_sharpness: Positive = 1.0
    behaviour_tests: bool = False


class Rule(NamedTuple):
    """A recipe's own map from logits to probabilities, and its threshold."""

    slope: float = 1.0
    intercept: float = 0.0
    threshold: float = 0.5
    base_rate: float | None = None  # that the map assumes, if not the training rows' share


@dataclass(frozen=True)
class Fitted:
    """A model before calibration, with logits for rows that it wasn't fitted on."""

    scorer: Scorer
    trained_on: Sequence[Corpus]
    held_out: Sequence[tuple[Corpus, Floats]]
    rule: Rule | None = None  # if None, both are chosen on the held-out rows
    details: dict[str, Any] = field(default_factory=dict)
    # Of the models that this one was adapted or distilled from.
    inherited_data: Sequence[Fingerprint] = ()
    inherited_notes: Sequence[str] = ()
    before: dict[str, Evaluation] = field(default_factory=dict)


def fingerprint(corpus: Corpus) -> Fingerprint:
    counts = len(corpus), int(corpus.labels.sum())
    return Fingerprint(corpus.name, *counts, corpus.sha256(), corpus.credit, hash_sample(corpus.keys()))


def fitted_on(data: TrainingData, scorer: Scorer) -> Fitted:
    held_out = [(corpus, scorer.logits(corpus.texts, corpus.contexts)) for corpus in data.development]
    return Fitted(scorer, data.train, held_out)
