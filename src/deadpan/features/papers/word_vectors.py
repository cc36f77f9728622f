"""Word vectors, and a text's mean vector."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from deadpan.errors import DeadpanError
from deadpan.features.papers.words import WORD
from deadpan.text.normalise import LINK

_CBOW = {"sg": 0, "vector_size": 300, "window": 5}


def words_of(text: str) -> list[str]:
    return [word for word in WORD.findall(text.lower()) if word != LINK]


class WordVectors:
    def __init__(self, words: list[str], vectors: NDArray[np.floating]) -> None:
        self.words = words
        self.vectors = vectors.astype(np.float16)  # as they are saved
        # Texts are lower-cased, so a word that is listed only with capitals stands in for its lower case.
        self._rows = {word.lower(): row for row, word in reversed(list(enumerate(words)))}
        self._rows |= {word: row for row, word in enumerate(words) if word.islower()}

    def means(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Zeros for a text with no known word."""
        means = np.zeros((len(texts), self.vectors.shape[1]), dtype=np.float32)
        for mean, text in zip(means, texts, strict=True):
            rows = [self._rows[word] for word in words_of(text) if word in self._rows]
            if rows:
                mean[:] = self.vectors[rows].mean(axis=0, dtype=np.float32)
        return means


def read_vectors(path: Path, most_words: int) -> WordVectors:
    """In GloVe's text format, or Word2Vec's text or binary (.bin) format, gzipped or not."""
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_vectors

    if not path.is_file():
        raise DeadpanError(f"There is no file of word vectors at {path}.")
    try:
        with open_vectors(str(path.resolve()), "rb") as file:
            has_header = len(file.readline().split()) == 2
        loaded = KeyedVectors.load_word2vec_format(
            str(path.resolve()), binary=".bin" in path.suffixes, no_header=not has_header, limit=most_words
        )
    except (ValueError, EOFError, TypeError, IndexError, OSError) as error:
        raise DeadpanError(f"{path} doesn't hold word vectors in GloVe's or Word2Vec's format ({error}).") from error
    rows = [row for row, word in enumerate(loaded.index_to_key) if word is not None]  # a repeated word leaves a gap
    return WordVectors([loaded.index_to_key[row] for row in rows], loaded.vectors[rows])


def train_vectors(texts: Sequence[str], most_words: int, seed: int) -> WordVectors:
    """CBOW vectors for the most frequent words of the texts."""
    from gensim.models import Word2Vec

    # With one worker, the result depends on the seed alone.
    model = Word2Vec(list(map(words_of, texts)), min_count=1, workers=1, seed=seed, **_CBOW)
    return WordVectors(model.wv.index_to_key[:most_words], model.wv.vectors[:most_words])
