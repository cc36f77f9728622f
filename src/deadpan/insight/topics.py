"""What a set of texts is about: clusters of their words' vectors, each named by its distinctive words.

An encoder that was tuned for sarcasm gives a whole text a vector that tells its tone and hardly its subject. So a text
is read as the sum of the vectors of its content words, each encoded alone.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.features.sentiment import word_valences
from deadpan.stats.odds import Floats
from deadpan.text.normalise import LINK, USER, normalise

LEAST_TEXTS = 12
OTHER = -1  # the topic of a text that fits none

_READ_CHARACTERS = 1000
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$")
_MOST_WORDS = 1500
_MOST_WORD_DIMENSIONS = 200
_TEXT_DIMENSIONS = 24
_MOST_TOPICS = 10
_LEAST_IN_TOPIC = 3
_RESTARTS = 20
_STEPS = 30
_NAME_WORDS = 3


class Topics(NamedTuple):
    words: list[list[str]]  # that name each topic. The largest topic is first.
    of_texts: NDArray[np.intp]  # each text's topic, or OTHER
    typicality: Floats  # how near each text lies to the centre of its topic
    of_background: NDArray[np.intp]


@cache
def _stop_words() -> frozenset[str]:
    return frozenset((files("deadpan.insight") / "stop_words.txt").read_text("utf-8").split())


@cache
def _is_praise(word: str) -> bool:
    return sum(word_valences(word)) > 1.8


def _content_words(text: str) -> dict[str, str]:
    """The words that can tell a subject, by their stems. Praise is left out, since all sarcasm has it."""
    opening = text if len(text) <= _READ_CHARACTERS else text[:_READ_CHARACTERS].rsplit(" ", 1)[0]
    text = normalise(opening).text.replace(USER, " ").replace(LINK, " ").lower()
    words = [word.removesuffix("'s") for word in _WORD.findall(text)]
    kept = [word for word in words if 2 < len(word) < 25 and "'" not in word and word not in _stop_words()]
    return {_stem(word): word for word in kept}


def _stem(word: str) -> str:
    """The same for 'cancel', 'cancels' and 'cancelled'. It is never shown, so it needn't be a word."""
    return re.sub(r"(\w)\1$", r"\1", _ENDING.sub("", word))


def find_topics(
    texts: Sequence[str], background: Sequence[str], encode: Callable[[list[str]], NDArray[np.float32]]
) -> Topics | None:
    """The topics of `texts`, and where the `background` texts fall among them. None if too few share any words.

    `encode` gives a vector for each word.
    """
    documents = [_content_words(text) for text in [*texts, *background]]
    spellings = _vocabulary(documents[: len(texts)], documents[len(texts) :])
    stems = list(spellings)
    columns = {stem: column for column, stem in enumerate(stems)}
    holds = np.zeros((len(documents), len(stems)), dtype=bool)
    for row, document in enumerate(documents):
        holds[row, [columns[stem] for stem in document if stem in columns]] = True
    usable = np.flatnonzero(holds[: len(texts)].any(axis=1))
    if len(usable) < LEAST_TEXTS or len(stems) < 2:
        return None

    word_vectors = _whitened(encode(list(spellings.values())).astype(np.float64))
    vectors = _reduced(_unit(np.array([word_vectors[words].sum(axis=0) for words in holds])), usable)
    wanted = min(round(np.sqrt(len(usable) / 3)), _MOST_TOPICS)
    centres = _spherical_k_means(vectors[usable], wanted)
    similarities = vectors @ centres.T
    clusters = np.where(holds.any(axis=1), similarities.argmax(axis=1), OTHER)

    topics = np.full(len(documents), OTHER)
    names: list[list[str]] = []
    own_clusters, own_holds = clusters[: len(texts)], holds[: len(texts)]
    found = []
    for cluster in range(len(centres)):
        distinctive = _distinctive(own_holds[own_clusters == cluster], own_holds[own_clusters != cluster])
        # The nearest centre can still be far off. A text belongs only if it has one of the topic's own words.
        members = (clusters == cluster) & holds[:, distinctive].any(axis=1)
        if members[: len(texts)].sum() >= _LEAST_IN_TOPIC:
            found.append((members, distinctive))
    for members, distinctive in sorted(found, key=lambda topic: -topic[0][: len(texts)].sum()):
        topics[members] = len(names)
        names.append([spellings[stems[column]] for column in distinctive[:_NAME_WORDS]])
    if not names:
        return None
    return Topics(names, topics[: len(texts)], similarities[: len(texts)].max(axis=1), topics[len(texts) :])


def _vocabulary(documents: list[dict[str, str]], background: list[dict[str, str]]) -> dict[str, str]:
    """The commonest spelling of each stem that two texts share, with the stems of `documents` first."""
    own = Counter(stem for document in documents for stem in document)
    spelled = Counter(pair for document in [*documents, *background] for pair in document.items())
    everywhere: Counter[str] = Counter()
    spellings: dict[str, str] = {}
    for (stem, word), count in spelled.most_common():
        everywhere[stem] += count
        spellings.setdefault(stem, word)
    shared = [stem for stem, count in everywhere.items() if count > 1 and not _is_praise(spellings[stem])]
    ranked = sorted(shared, key=lambda stem: (-own[stem], -everywhere[stem]))
    return {stem: spellings[stem] for stem in ranked[:_MOST_WORDS]}


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)


def _whitened(vectors: Floats) -> Floats:
    """With equal variance in every main direction, so that the few directions of tone no longer dominate."""
    directions = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)[0]
    return _unit(directions[:, :_MOST_WORD_DIMENSIONS])


def _reduced(vectors: Floats, fitted_rows: NDArray[np.intp]) -> Floats:
    """All vectors, along the main directions in which those of `fitted_rows` differ."""
    centred = vectors - vectors[fitted_rows].mean(axis=0)
    directions = np.linalg.svd(centred[fitted_rows], full_matrices=False)[2][:_TEXT_DIMENSIONS]
    return _unit(centred @ directions.T)


def _spherical_k_means(vectors: Floats, count: int) -> Floats:
    """The centres of the best of several runs, for unit vectors compared by their cosine."""
    rng = np.random.default_rng(0)
    runs = []
    for _ in range(_RESTARTS):
        centres = vectors[rng.choice(len(vectors), count, replace=False)]
        for _ in range(_STEPS):
            members = np.eye(count)[(vectors @ centres.T).argmax(axis=1)]
            centres = _unit(members.T @ vectors)
        runs.append(centres)
    return max(runs, key=lambda centres: (vectors @ centres.T).max(axis=1).sum())


def _distinctive(inside: NDArray[np.bool_], outside: NDArray[np.bool_]) -> list[int]:
    """The columns of the words that two or more texts inside hold, far more often than those outside. Best first."""
    counts = inside.sum(axis=0)
    own, others = counts / max(len(inside), 1), (outside.sum(axis=0) + 0.5) / (len(outside) + 1)
    candidates = np.flatnonzero((counts >= np.maximum(2, 0.05 * len(inside))) & (own >= 2 * others))
    scores = own[candidates] * np.log(own[candidates] / others[candidates])
    return candidates[np.argsort(-scores, kind="stable")].tolist()
