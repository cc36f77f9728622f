"""Corpora as the weighted passages that models are fitted on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta

from deadpan.corpora.corpus import Annotation, Corpus
from deadpan.stats.odds import Floats, Labels, logit
from deadpan.text.passages import passage_spans
from deadpan.text.rules import Span

Offset = Annotated[float, Meta(ge=-10, le=0)]


@dataclass(frozen=True)
class Examples:
    """Every field but `counts` has an item for each passage."""

    passages: list[str]
    contexts: list[str]
    labels: Labels
    targets: Floats  # the probabilities to learn: the labels, the share of readers who said so, or a teacher's
    weights: Floats
    # The log-odds of each corpus's share of sarcasm. Added in training only, so that no model gains by
    # recognising a corpus.
    offsets: Floats
    counts: list[int]  # passages in each text
    labelled: Labels  # False where the label means nothing, and only a teacher can give a target
    sentiments: Floats  # the probability that the writer means well, or NaN
    spans: list[tuple[Span, ...]]  # where the sarcasm is, if that is known
    teacher_logits: Sequence[Sequence[float]] = ()  # for each sentence, at even odds; empty if it wasn't asked

    @property
    def has_sentiments(self) -> bool:
        return not np.isnan(self.sentiments).all()


def _offset(corpus: Corpus, sincere_offset: float) -> float:
    if corpus.base_rate:
        return logit(corpus.base_rate)
    if corpus.has_both_classes:
        return float(logit(corpus.labels.mean()))
    return 0.0 if corpus.labels.any() else sincere_offset


def _annotated_passages(text: str, annotation: Annotation) -> Iterator[tuple[str, Annotation]]:
    """Where a text's sarcasm is marked, its other passages are sincere."""
    for first, last in passage_spans(text):
        if annotation.spans:
            spans = tuple(
                (start - first, end - first) for start, end in annotation.spans if start < last and end > first
            )
            yield text[first:last], Annotation(annotation.share if spans else 0.0, annotation.sentiment, spans)
        else:
            yield text[first:last], annotation


def examples_of(corpora: Sequence[Corpus], sincere_offset: float = 0.0) -> Examples:
    """Below 0, `sincere_offset` makes a corpus with no sarcasm teach mainly by its texts that look sarcastic."""
    split = [
        list(_annotated_passages(text, annotation))
        for corpus in corpora
        for text, annotation in zip(corpus.texts, corpus.annotations_or_labels(), strict=True)
    ]
    counts = list(map(len, split))
    annotations = [annotation for parts in split for _, annotation in parts]

    def per_passage(per_corpus: Sequence[float]) -> Floats:
        return np.repeat(np.repeat(per_corpus, list(map(len, corpora))), counts)

    contexts = (context for corpus in corpora for context in corpus.contexts)
    targets = np.array([annotation.share for annotation in annotations])
    # The passages of a text share its label, which may not be true of each, so they share its weight too.
    # One that is marked as holding the sarcasm counts in full.
    sharing = np.where([bool(annotation.spans) for annotation in annotations], 1, np.repeat(counts, counts))
    text_weights = np.concatenate([corpus.weight * corpus.training_weights() for corpus in corpora])
    return Examples(
        passages=[passage for parts in split for passage, _ in parts],
        contexts=[context for context, count in zip(contexts, counts, strict=True) for _ in range(count)],
        labels=targets > 0.5,
        targets=targets,
        weights=np.repeat(text_weights, counts) / sharing,
        offsets=per_passage([_offset(corpus, sincere_offset) for corpus in corpora]),
        counts=counts,
        labelled=per_passage([corpus.labelled for corpus in corpora]).astype(bool),
        sentiments=(1 + np.array([annotation.sentiment for annotation in annotations])) / 2,
        spans=[annotation.spans for annotation in annotations],
    )
