"""Corpora as the weighted passages that models are fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deadpan.corpora.corpus import Corpus
from deadpan.stats.odds import Floats, Labels, logit
from deadpan.text.passages import passages


@dataclass(frozen=True)
class Examples:
    passages: list[str]
    contexts: list[str]
    labels: Labels
    weights: Floats
    # The log-odds of each corpus's share of sarcasm. Added in training only, so that no model gains by
    # recognising a corpus.
    offsets: Floats
    counts: list[int]  # passages in each text


def examples_of(corpora: Sequence[Corpus]) -> Examples:
    split = [passages(text) for corpus in corpora for text in corpus.texts]
    counts = list(map(len, split))

    def per_passage(per_corpus: list[float]) -> Floats:
        return np.repeat(np.repeat(per_corpus, list(map(len, corpora))), counts)

    contexts = (context for corpus in corpora for context in corpus.contexts)
    return Examples(
        passages=[passage for parts in split for passage in parts],
        contexts=[context for context, count in zip(contexts, counts, strict=True) for _ in range(count)],
        labels=np.repeat(np.concatenate([corpus.labels for corpus in corpora]), counts),
        # The passages of a text share its label, which may not be true of each, so they share its weight too.
        weights=per_passage([corpus.weight for corpus in corpora]) / np.repeat(counts, counts),
        offsets=per_passage([logit(corpus.labels.mean()) if corpus.has_both_classes else 0.0 for corpus in corpora]),
        counts=counts,
    )
