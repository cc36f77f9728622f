"""Counts of the most frequent word n-grams.

scikit-learn's vectorisers hold every distinct n-gram as a string, which a million comments can't afford. No n-gram is
more frequent than its parts, so only those whose parts made the cut are counted here. The result is the same.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Indices = NDArray[np.intp]


class Documents:
    """Tokenised texts, as word numbers laid end to end, so that every fold can take its rows cheaply."""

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
        """For each token, the number of its document."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)


class _Ngrams(NamedTuple):
    """The n-grams of one size, and their occurrences."""

    names: list[str]
    occurrences: Indices  # for each occurrence, the number of its n-gram in `names`
    rows: Indices  # for each occurrence, its document
    kept: NDArray[np.bool_]  # for each n-gram, whether longer ones may be built from it


def _ngrams_by_size(documents: Documents, longest: int) -> Iterator[_Ngrams]:
    """Yields the words, then the pairs, and so on. The caller prunes the next size by clearing entries of `kept`."""
    rows, vocabulary_size = documents.rows, max(len(documents.words), 1)
    names, occurrences = documents.words, documents.tokens.astype(np.intp)
    starts = np.arange(len(rows))  # for each occurrence, its first token
    for size in range(1, longest + 1):
        kept = np.ones(len(names), dtype=bool)
        yield _Ngrams(names, occurrences, rows[starts], kept)
        if size == longest:
            return
        # For each token, the kept n-gram that starts there, or -1.
        starting_here = np.full(len(rows), -1)
        starting_here[starts] = np.where(kept[occurrences], occurrences, -1)
        # Two kept n-grams that start at neighbouring tokens of one document make one that is a word longer.
        starts = np.flatnonzero((starting_here[:-1] >= 0) & (starting_here[1:] >= 0) & (rows[:-1] == rows[1:]))
        keys = starting_here[starts] * vocabulary_size + documents.tokens[starts + size]
        distinct_keys, occurrences = np.unique(keys, return_inverse=True)
        prefixes, last_words = np.divmod(distinct_keys, vocabulary_size)
        parts = zip(prefixes.tolist(), last_words.tolist(), strict=True)
        names = [f"{names[prefix]} {documents.words[last_word]}" for prefix, last_word in parts]


def frequent_terms(documents: Documents, longest: int, limit: int, min_documents: int = 1) -> list[str]:
    """The `limit` most frequent n-grams that `min_documents` documents hold. Ties go to the first in the alphabet."""
    best: list[tuple[int, str]] = []
    for names, occurrences, rows, kept in _ngrams_by_size(documents, longest):
        counts = np.bincount(occurrences, minlength=len(names))
        once_per_document = np.unique(rows * len(names) + occurrences) % max(len(names), 1)
        kept &= np.bincount(once_per_document, minlength=len(names)) >= min_documents
        if kept.sum() > limit:
            kept &= counts >= np.partition(counts[kept], -limit)[-limit]
        best = sorted(best + [(-int(counts[index]), names[index]) for index in np.flatnonzero(kept)])[:limit]
    return sorted(term for _, term in best)


def count_terms(documents: Documents, terms: Sequence[str]) -> sparse.csr_array:
    """How often each term occurs, with a row for each document and a column for each term."""
    column_of = {term: column for column, term in enumerate(terms)}
    split = [term.split(" ") for term in terms]
    # A tie at the limit can leave a part of a term out of the list.
    parts = {" ".join(words[i:j]) for words in split for i in range(len(words)) for j in range(i + 1, len(words) + 1)}
    counts = sparse.csr_array((len(documents.lengths), len(terms)), dtype=np.float32)
    for names, occurrences, rows, kept in _ngrams_by_size(documents, max(map(len, split), default=0)):
        kept &= np.array([name in parts for name in names], dtype=bool)
        columns = np.array([column_of.get(name, -1) for name in names], dtype=np.int32)[occurrences]
        is_term = columns >= 0
        cells = rows[is_term].astype(np.int32), columns[is_term]
        counts += sparse.csr_array((np.ones(is_term.sum(), dtype=np.float32), cells), counts.shape)
    return counts


def document_frequencies(counts: sparse.csr_array) -> Indices:
    """For each column of `count_terms`, how many documents hold its term."""
    return np.bincount(counts.indices, minlength=counts.shape[1])
