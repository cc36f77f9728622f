"""Parts of speech and lemmas, from spaCy's small English pipeline."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import spacy
from numpy.typing import NDArray

from deadpan.errors import DeadpanError
from deadpan.features.cache import remembered

TAGS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X SPACE".split()  # noqa: SIM905

_PIPELINE = "en_core_web_sm"
_LEMMATISED = ("NOUN", "VERB", "ADJ", "ADV")


@cache
def load_tagger() -> Any:
    try:
        return spacy.load(_PIPELINE, exclude=["parser", "ner", "senter"])
    except OSError as error:
        raise DeadpanError(f"spaCy's tagger is missing. Run: python -m spacy download {_PIPELINE}") from error


def _tagged(stage: str, texts: Sequence[str], read: Callable[[Any], bytes]) -> list[bytes]:
    tagger = load_tagger()
    version = f"{tagger.meta['name']} {tagger.meta['version']}"
    return remembered(stage, version, texts, lambda distinct: list(map(read, tagger.pipe(distinct, batch_size=256))))


def tag_shares(texts: Sequence[str]) -> NDArray[np.float32]:
    """The share of each text's tokens that has each of TAGS."""

    def shares(doc: Any) -> bytes:
        tags = [token.pos_ for token in doc]
        return (np.array([tags.count(tag) for tag in TAGS]) / max(len(tags), 1)).astype("<f4").tobytes()

    return np.frombuffer(b"".join(_tagged("Tagging", texts, shares)), "<f4").reshape(len(texts), len(TAGS))


def lemmatised(texts: Sequence[str]) -> list[str]:
    """Each text in lower case, with its nouns, verbs, adjectives and adverbs replaced by their lemmas."""

    def lemmas(doc: Any) -> bytes:
        return " ".join(token.lemma_ if token.pos_ in _LEMMATISED else token.text for token in doc).lower().encode()

    return [found.decode() for found in _tagged("Lemmatising", texts, lemmas)]
