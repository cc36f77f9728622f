"""The cleaning and features of Šandor and Bagić Babac."""

import re
import string
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from spacy.lang.en.stop_words import STOP_WORDS

from deadpan.features.metadata import Metadata
from deadpan.features.papers.tagger import lemmatised
from deadpan.features.papers.terms import Documents, count_terms
from deadpan.features.papers.words import CAPITALISED_WORD, REPEATED_LETTER, WORD
from deadpan.features.sentiment import literal_sentiment

Matrix = NDArray[np.float32]

METADATA_NAMES = ("score", "ups", "downs")
TEXT_NAMES = (
    "uppercase",
    "positive",
    "negative",
    "neutral",
    "polarity",
    "polarity_difference",
    "repeated_letters",
    "punctuation",
    "dots",
    "quotes",
)
# The longest n-gram and the most terms of each TF-IDF block.
BLOCKS = {"comment": (3, 5000), "parent": (3, 5000), "author": (1, 1000), "subreddit": (1, 1000)}

_CONTRACTIONS = {"won't": "will not", "can't": "can not", "shan't": "shall not", "n't": " not", "'re": " are"}
_CONTRACTIONS |= {"'s": " is", "'d": " would", "'ll": " will", "'ve": " have", "'m": " am"}
_CONTRACTION = re.compile(rf"(?:{'|'.join(_CONTRACTIONS)})\b")
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_NOT_ALPHANUMERIC = re.compile(r"[^\w\s]")
_POLAR_WORD = 0.4  # a word whose polarity lies beyond this is positive or negative

_polarity = lru_cache(maxsize=1 << 18)(literal_sentiment)


def all_words(text: str) -> list[str]:
    """Lower-cased, with contractions expanded and punctuation removed. Stop words are still there."""
    expanded = _CONTRACTION.sub(lambda found: _CONTRACTIONS[found[0]], text.lower()).replace('"', " ")
    return _NOT_ALPHANUMERIC.sub("", expanded.translate(_NO_PUNCTUATION)).split()


def cleaned(texts: Sequence[str]) -> list[str]:
    """The lemmas of each text's words, without stop words: "Oh, it broke again!" becomes "oh break"."""
    return lemmatised([" ".join(word for word in all_words(text) if word not in STOP_WORDS) for text in texts])


def cleaned_name(name: str) -> str:
    """An author's or a subreddit's name as one token."""
    return re.sub(r"[\s_-]", "", name.lower()).replace(".", "dot")


def text_numbers(text: str, parent: str) -> list[float]:
    """In the order of TEXT_NAMES."""
    scores = [_polarity(word) for word in WORD.findall(text) if word.lower() not in STOP_WORDS]
    positive = sum(score > _POLAR_WORD for score in scores)
    negative = sum(score < -_POLAR_WORD for score in scores)
    polarity = _polarity(text)
    return [
        len(CAPITALISED_WORD.findall(text)),
        positive,
        negative,
        len(scores) - positive - negative,
        polarity,
        abs(polarity - _polarity(parent)) if parent else 0.0,
        len(REPEATED_LETTER.findall(text)),
        len(text) - len(text.translate(_NO_PUNCTUATION)),
        text.count("."),
        text.count('"'),
    ]


def number_names(with_metadata: bool) -> list[str]:
    """The names of the columns that `numbers` gives."""
    return [*METADATA_NAMES, *TEXT_NAMES] if with_metadata else list(TEXT_NAMES)


def numbers(texts: Sequence[str], parents: Sequence[str], metadata: Sequence[Metadata] | None) -> Matrix:
    """The numeric features: thirteen columns with metadata, else ten. NaN stands for a missing vote."""
    row_type = np.dtype((np.float32, len(TEXT_NAMES)))
    from_text: Any = np.fromiter(map(text_numbers, texts, parents), row_type, len(texts))
    if metadata is None:
        return from_text
    votes = np.array([(entry.ups - entry.downs, entry.ups, entry.downs) for entry in metadata], dtype=np.float32)
    return np.hstack([votes, from_text])


class Scaling(NamedTuple):
    """Standardises each column of the numeric features."""

    mean: Matrix
    spread: Matrix

    @classmethod
    def fit(cls, values: Matrix) -> "Scaling":
        known = np.ma.masked_invalid(values.astype(np.float64))
        spread = known.std(axis=0).filled(0)
        return cls(known.mean(axis=0).filled(0).astype(np.float32), np.where(spread > 0, spread, 1).astype(np.float32))

    def apply(self, values: Matrix) -> Matrix:
        """A missing value counts as the mean."""
        return np.nan_to_num((values - self.mean) / self.spread)


def _terms(text: str) -> list[str]:
    """As scikit-learn's vectorisers take them: without accents, and of two characters or more."""
    if not text.isascii():
        text = "".join(part for part in unicodedata.normalize("NFKD", text) if not unicodedata.combining(part))
    return [word for word in text.split() if len(word) > 1]


def documents(texts: Sequence[str], parents: Sequence[str], metadata: Sequence[Metadata] | None) -> list[Documents]:
    """In the order of BLOCKS. The last two need metadata."""
    fields = [cleaned(texts), cleaned(parents)]
    if metadata is not None:
        fields += [[cleaned_name(m.author) for m in metadata], [cleaned_name(m.subreddit) for m in metadata]]
    return [Documents(map(_terms, field)) for field in fields]


def tfidf(block: Documents, terms: Sequence[str], idf: Matrix) -> sparse.csr_array:
    """Each row has unit length."""
    weighted = count_terms(block, terms)
    weighted.data *= idf[weighted.indices]
    lengths = np.sqrt(weighted.multiply(weighted).sum(axis=1))
    weighted.data /= np.repeat(lengths, np.diff(weighted.indptr))
    return weighted


class Vectoriser(NamedTuple):
    """Makes a linear model's input: the TF-IDF blocks, then the scaled numbers."""

    terms: list[list[str]]
    idf: list[Matrix]
    scaling: Scaling

    def apply(self, blocks: Sequence[Documents], values: Matrix) -> sparse.csr_array:
        parts = [*map(tfidf, blocks, self.terms, self.idf), sparse.csr_array(self.scaling.apply(values))]
        return sparse.hstack(parts, format="csr")
