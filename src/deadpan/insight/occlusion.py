"""Finding the words that drive a score, by deleting them and asking the model again."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from deadpan.stats.odds import Floats
from deadpan.text.rules import Span

Logits = Callable[[Sequence[str], Sequence[str]], Floats]  # of passages, with their contexts
Weighted = tuple[Span, float]

_DELETIONS = 20  # for each passage, which bounds the cost of explaining
_MOST_WORDS = 5
_LEAST_FALL = 0.05
_LEAST_SHARE_OF_BEST = 0.25
_WORD = re.compile(r"\S+")


def _grouped(words: list[Span], groups: int) -> list[list[Span]]:
    groups = min(groups, len(words))
    cuts = [len(words) * group // groups for group in range(groups + 1)] if groups else []
    return [words[start:end] for start, end in pairwise(cuts)]


def _without(passage: str, group: list[Span]) -> str:
    return (passage[: group[0][0]] + passage[group[-1][1] + 1 :]).rstrip()


def _falls(
    logits: Logits, passages: Sequence[str], contexts: Sequence[str], whole: Floats, groups: list[list[list[Span]]]
) -> list[list[float]]:
    """For each passage, how far its logit falls without each of its groups of words."""
    rows = [row for row, own in enumerate(groups) for _ in own]
    variants = [_without(passage, group) for passage, own in zip(passages, groups, strict=True) for group in own]
    falls = iter((whole[rows] - logits(variants, [contexts[row] for row in rows])).tolist())
    return [[next(falls) for _ in own] for own in groups]


def _closer_look(groups: list[list[Span]], falls: list[float]) -> list[list[Span]]:
    """The words of the groups that mattered most, for as many deletions as are left."""
    left = _DELETIONS - len(groups)
    finer: list[list[Span]] = []
    for index in np.argsort(falls)[::-1]:
        if finer and len(finer) + len(groups[index]) > left:
            break
        finer += _grouped(groups[index], left)
    return finer


def _strongest(groups: list[list[Span]], falls: list[float], words: int) -> list[Weighted]:
    least = max(_LEAST_FALL, _LEAST_SHARE_OF_BEST * max(falls, default=0))
    ranked = sorted(zip(falls, groups, strict=True), reverse=True)[: min(_MOST_WORDS, (words + 2) // 3)]
    return sorted(((group[0][0], group[-1][1]), fall) for fall, group in ranked if fall >= least)


def driving_words(
    logits: Logits, passages: Sequence[str], contexts: Sequence[str], whole: Floats
) -> list[list[Weighted]]:
    """`whole` holds the logits of the passages as they stand. A long one is searched in groups of words first."""
    words = [[word.span() for word in _WORD.finditer(passage)] for passage in passages]
    coarse = [_grouped(own, _DELETIONS if len(own) <= _DELETIONS else _DELETIONS // 2) for own in words]
    coarse_falls = _falls(logits, passages, contexts, whole, coarse)
    fine = [
        _closer_look(groups, falls) if len(own) > _DELETIONS else []
        for own, groups, falls in zip(words, coarse, coarse_falls, strict=True)
    ]
    fine_falls = _falls(logits, passages, contexts, whole, fine)
    return [
        _strongest(fine[row] or coarse[row], fine_falls[row] or coarse_falls[row], len(own))
        for row, own in enumerate(words)
    ]
