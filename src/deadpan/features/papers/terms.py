"""Counts of the most frequent word n-grams.

scikit-learn's vectorisers hold every distinct n-gram as a string, which a million comments can't afford. No n-gram is
more frequent than its parts, so only those whose parts made the cut are counted here. The result is the same.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from copy import copy

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Indices = NDArray[np.intp]


class Documents:
    """Tokenised once, so that every fold can take its rows cheaply."""

    def __init__(self, documents: Iterable[Sequence[str]]) -> None:
        numbers: dict[str, int] = {}
        tokens, lengths = array("i"), array("i")
        for document in documents:
            tokens.extend([numbers.setdefault(word, len(numbers)) for word in document])
            lengths.append(len(document))
        self.words = list(numbers)
        self.tokens, self.lengths = np.array(tokens), np.array(lengths, dtype=np.intp)

    def take(self, chosen: NDArray[np.bool_]) -> "Documents":
        taken = copy(self)
        taken.tokens, taken.lengths = self.tokens[np.repeat(chosen, self.lengths)], self.lengths[chosen]
        return taken

    @property
    def rows(self) -> Indices:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)


def _longer(documents: Documents, shorter: Indices, size: int) -> tuple[Indices, Indices]:
    """Where an n-gram of `size` words starts whose two parts are known, and a key for it.

    `shorter` holds, for each token, the number of the known n-gram that starts there and is a word shorter, or -1.
    """
    rows = documents.rows
    starts = np.flatnonzero((shorter[:-1] >= 0) & (shorter[1:] >= 0) & (rows[:-1] == rows[1:]))
    return starts, shorter[starts] * len(documents.words) + documents.tokens[starts + size - 1]


def _levels(documents: Documents, longest: int) -> Iterator[tuple[list[str], Indices, Indices, NDArray[np.bool_]]]:
    """For each size: the n-grams, each occurrence's n-gram and row, and which to build on, for the caller to clear."""
    names, rows = documents.words, documents.rows
    starts, found = np.arange(len(rows)), documents.tokens.astype(np.intp)
    for size in range(1, longest + 1):
        yield names, found, rows[starts], (kept := np.ones(len(names), dtype=bool))
        if size < longest:
            shorter = np.full(len(rows), -1)
            shorter[starts] = np.where(kept[found], found, -1)
            starts, keys = _longer(documents, shorter, size + 1)
            distinct, found = np.unique(keys, return_inverse=True)
            parts = zip(*map(np.ndarray.tolist, np.divmod(distinct, max(len(documents.words), 1))), strict=True)
            names = [f"{names[first]} {documents.words[last]}" for first, last in parts]


def frequent_terms(documents: Documents, longest: int, limit: int, min_documents: int = 1) -> list[str]:
    """The `limit` most frequent n-grams that `min_documents` documents hold. Ties go to the first in the alphabet."""
    best: list[tuple[int, str]] = []
    for names, found, rows, kept in _levels(documents, longest):
        counts = np.bincount(found, minlength=len(names))
        holders = np.bincount(np.unique(rows * len(names) + found) % max(len(names), 1), minlength=len(names))
        kept &= holders >= min_documents
        if kept.sum() > limit:
            kept &= counts >= np.partition(counts[kept], -limit)[-limit]
        best = sorted(best + [(-int(counts[index]), names[index]) for index in np.flatnonzero(kept)])[:limit]
    return sorted(term for _, term in best)


def count_terms(documents: Documents, terms: Sequence[str]) -> sparse.csr_array:
    columns = {term: column for column, term in enumerate(terms)}
    split = [term.split(" ") for term in terms]
    # A tie at the limit can leave a part of a term out of the list.
    parts = {" ".join(words[i:j]) for words in split for i in range(len(words)) for j in range(i + 1, len(words) + 1)}
    counts = sparse.csr_array((len(documents.lengths), len(terms)), dtype=np.float32)
    for names, found, rows, kept in _levels(documents, max(map(len, split), default=0)):
        kept &= np.array([name in parts for name in names], dtype=bool)
        places = np.array([columns.get(name, -1) for name in names], dtype=np.int32)[found]
        known = places >= 0
        cells = rows[known].astype(np.int32), places[known]
        counts += sparse.csr_array((np.ones(known.sum(), dtype=np.float32), cells), counts.shape)
    return counts


def document_frequencies(counts: sparse.csr_array) -> Indices:
    return np.bincount(counts.indices, minlength=counts.shape[1])
