"""Corpora as the weighted passages that models are fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from deadpan.corpora.corpus import Corpus
from deadpan.stats.odds import Floats, Labels, logit
from deadpan.text.passages import passages

Offset = Annotated[float, Meta(ge=-10, le=0)]


@dataclass(frozen=True)
class Examples:
    passages: list[str]
    contexts: list[str]
    labels: Labels
    targets: Floats  # the labels, unless a teacher softens them
    weights: Floats
    # The log-odds of each corpus's share of sarcasm. Added in training only, so that no model gains by
    # recognising a corpus.
    offsets: Floats
    counts: list[int]  # passages in each text


def examples_of(corpora: Sequence[Corpus], sincere_offset: float = 0.0) -> Examples:
    """Below 0, `sincere_offset` makes a corpus with no sarcasm teach mainly by its texts that look sarcastic."""

    def offset(corpus: Corpus) -> float:
        if corpus.has_both_classes:
            return float(logit(corpus.labels.mean()))
        return 0.0 if corpus.labels.any() else sincere_offset

    split = [passages(text) for corpus in corpora for text in corpus.texts]
    counts = list(map(len, split))

    def per_passage(per_corpus: list[float]) -> Floats:
        return np.repeat(np.repeat(per_corpus, list(map(len, corpora))), counts)

    contexts = (context for corpus in corpora for context in corpus.contexts)
    labels = np.repeat(np.concatenate([corpus.labels for corpus in corpora]), counts)
    return Examples(
        passages=[passage for parts in split for passage in parts],
        contexts=[context for context, count in zip(contexts, counts, strict=True) for _ in range(count)],
        labels=labels,
        targets=labels.astype(float),
        # The passages of a text share its label, which may not be true of each, so they share its weight too.
        weights=per_passage([corpus.weight for corpus in corpora]) / np.repeat(counts, counts),
        offsets=per_passage(list(map(offset, corpora))),
        counts=counts,
    )
