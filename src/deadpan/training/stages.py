"""The rows of each stage of a long training: a weighted sample of every corpus."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from deadpan.corpora.corpus import Corpus
from deadpan.errors import DeadpanError, quoted
from deadpan.models.manifest import Positive, Share

_PASSES = 3


class Stage(Struct, frozen=True, forbid_unknown_fields=True):
    rows: Annotated[int, Meta(ge=20, le=10_000_000)] | None = None  # if not set, three times all that there are
    learning_rate: Positive = 5e-4
    weights: dict[str, Annotated[float, Meta(ge=0, le=1e6)]] = {}  # by a corpus's name, in place of its own
    teacher: str | None = None
    teacher_share: Share = 0.5
    frozen_layers: Annotated[int, Meta(ge=0)] = 0  # the lowest ones, which then cost no backward pass


def _counts(corpora: Sequence[Corpus], stage: Stage, balance: float) -> list[int]:
    names = [corpus.name for corpus in corpora]
    if unknown := [name for name in stage.weights if name not in names]:
        raise DeadpanError(f"A stage has a weight for {quoted(unknown)}, but the corpora are {quoted(names)}.")
    shares = np.array([stage.weights.get(c.name, c.weight) * len(c) ** (1 - balance) for c in corpora])
    shares *= [corpus.labelled or bool(stage.teacher) for corpus in corpora]
    if not shares.any():
        raise DeadpanError("A stage gives every corpus a weight of 0, so it has no rows.")
    rows = stage.rows or _PASSES * sum(len(corpus) for corpus in corpora if corpus.labelled or stage.teacher)
    return np.diff(np.round(rows * np.cumsum(shares) / shares.sum()), prepend=0).astype(int).tolist()


class Samples:
    """No row comes twice before all of its corpus has come once, and a later stage doesn't change an earlier one.

    With a `balance` of 0 a corpus's share goes by its weight times its size, and with 1 by its weight alone.
    """

    def __init__(self, corpora: Sequence[Corpus], stages: Sequence[Stage], balance: float, seed: int) -> None:
        self._corpora = corpora
        self._orders = [np.random.default_rng([seed, number]).permutation(len(c)) for number, c in enumerate(corpora)]
        self._ends = np.cumsum([[0] * len(corpora), *(_counts(corpora, stage, balance) for stage in stages)], axis=0)

    def _between(self, starts: Sequence[int], ends: Sequence[int]) -> list[Corpus]:
        return [
            replace(corpus.take(order.take(range(start, end), mode="wrap")), weight=1.0)
            for corpus, order, start, end in zip(self._corpora, self._orders, starts, ends, strict=True)
            if end > start
        ]

    def of_stage(self, number: int) -> list[Corpus]:
        return self._between(self._ends[number], self._ends[number + 1])

    def distinct(self) -> list[Corpus]:
        """The rows of all stages, once each."""
        return self._between(self._ends[0], list(map(min, self._ends[-1], map(len, self._corpora))))
