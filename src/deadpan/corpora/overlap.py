"""A small sample of a corpus's text hashes, which a model keeps so that a benchmark can tell what it was trained on.

The sample is the smallest hashes (a bottom-k sketch). Any text whose hash is no larger than the last of them is
either in the sample or not in the corpus, so those texts are a random sample of any test set.
"""

import base64
import hashlib
from collections.abc import Iterable
from typing import NamedTuple

_SAMPLE_SIZE = 1024
_HASH_BYTES = 4
_SHORTEST_KEY = 20  # short texts, such as "thank you", recur by chance


class Overlap(NamedTuple):
    checked: int  # the distinct test texts that the sample can speak for
    shared: int  # those of them that are in the corpus


def text_hashes(keys: Iterable[str]) -> set[bytes]:
    """Of the keys that `Corpus.keys` gives."""
    return {hashlib.sha256(key.encode()).digest()[:_HASH_BYTES] for key in keys if len(key) >= _SHORTEST_KEY}


def hash_sample(keys: Iterable[str]) -> str:
    """In Base64, for a manifest."""
    return base64.b64encode(b"".join(sorted(text_hashes(keys))[:_SAMPLE_SIZE])).decode()


def overlap(sample: str, test_hashes: set[bytes]) -> Overlap:
    """How many of a test set's hashes the corpus behind `sample` shares."""
    packed = base64.b64decode(sample)
    sampled = [packed[start : start + _HASH_BYTES] for start in range(0, len(packed), _HASH_BYTES)]
    if not sampled:
        return Overlap(0, 0)
    is_whole_corpus = len(sampled) < _SAMPLE_SIZE
    checked = {own for own in test_hashes if is_whole_corpus or own <= sampled[-1]}
    return Overlap(len(checked), len(checked.intersection(sampled)))
