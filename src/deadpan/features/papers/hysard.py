"""HYSARD's five groups of features."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.features.papers.embeddings import embeddings
from deadpan.features.papers.tagger import tag_shares
from deadpan.features.papers.terms import Documents, count_terms, document_frequencies, frequent_terms
from deadpan.features.papers.words import CAPITALISED_WORD, REPEATED_LETTER
from deadpan.features.pretrained import Encoder
from deadpan.features.sentiment import vader_scores
from deadpan.text.normalise import LINK

Group = Literal["R", "S", "Sty", "POS", "TF-IDF"]
Matrix = NDArray[np.float32]

# The paper's names: RoBERTa's embedding, sentiment, style, parts of speech, and word n-grams.
GROUPS: tuple[Group, ...] = ("R", "S", "Sty", "POS", "TF-IDF")
_LENGTH = 256  # the checkpoint's own
_TOKEN = re.compile(r"\w+(?:'\w+)?|[!?.]{2,}")


def style_counts(text: str) -> list[int]:
    """The counts of "!", "?", ".", words in capitals and elongated words."""
    elongated = sum(bool(REPEATED_LETTER.search(word)) for word in text.split())
    return [*map(text.count, "!?."), len(CAPITALISED_WORD.findall(text)), elongated]


def _group(group: Group, texts: Sequence[str], encoder: Encoder | None) -> Matrix:
    if group == "R" and encoder:
        vectors = embeddings(encoder, texts, "mean", _LENGTH)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    if group == "POS":
        return tag_shares(texts)
    return np.array(list(map(vader_scores if group == "S" else style_counts, texts)), dtype=np.float32)


class RawFeatures(NamedTuple):
    """What is known of each text before anything is fitted."""

    dense: Matrix
    dense_groups: list[Group]  # of each column
    documents: Documents

    def take(self, chosen: NDArray[np.bool_]) -> "RawFeatures":
        return RawFeatures(self.dense[chosen], self.dense_groups, self.documents.take(chosen))


def raw_features(texts: Sequence[str], groups: Sequence[Group], encoder: Encoder | None) -> RawFeatures:
    """The chosen groups' dense features, and the tokens for TF-IDF. Only the group R needs `encoder`."""
    blocks = {group: _group(group, texts, encoder) for group in GROUPS if group in groups and group != "TF-IDF"}
    dense = np.hstack([np.empty((len(texts), 0), dtype=np.float32), *blocks.values()])
    words = ([word for word in _TOKEN.findall(text.lower()) if word != LINK] for text in texts)
    return RawFeatures(dense, [group for group, block in blocks.items() for _ in block.T], Documents(words))


class Transform(NamedTuple):
    """Min-max scaling of the dense groups, and TF-IDF by the paper's formula: count / length * log(n / df)."""

    low: Matrix
    span: Matrix
    terms: list[str]
    idf: Matrix

    @classmethod
    def fit(cls, raw: RawFeatures, max_terms: int) -> "Transform":
        terms = frequent_terms(raw.documents, 2, max_terms) if max_terms else []
        idf = np.log(len(raw.dense) / document_frequencies(count_terms(raw.documents, terms)))
        span = np.ptp(raw.dense, axis=0)
        return cls(raw.dense.min(axis=0), np.where(span > 0, span, np.float32(1)), terms, idf.astype(np.float32))

    def apply(self, raw: RawFeatures) -> Matrix:
        lengths = np.maximum(raw.documents.lengths, 1).astype(np.float32)[:, None]
        weighted = count_terms(raw.documents, self.terms).toarray() / lengths * self.idf
        return np.hstack([(raw.dense - self.low) / self.span, weighted])
