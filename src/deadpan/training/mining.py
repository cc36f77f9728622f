"""Spending training time on the examples that a model still finds hard."""

from dataclasses import replace
from typing import Any

import numpy as np

from deadpan.models.scorer import Scorer
from deadpan.training.examples import Examples

_EASY_SHARE = 0.15  # some stay, so that plain text and its sentiment aren't forgotten


def without_easy(examples: Examples, scorer: Scorer, below: float, seed: int) -> Examples:
    """Drops most of the sincere passages whose logit is already below `below`."""
    drawn = np.random.default_rng(seed).random(len(examples.passages)) >= _EASY_SHARE
    if examples.teacher_logits:  # a teacher's score teaches something even where the verdict is easy
        drawn &= [not logits for logits in examples.teacher_logits]
    candidates = np.flatnonzero(drawn & (examples.targets < 0.5)).tolist()
    logits = scorer.logits(
        [examples.passages[row] for row in candidates], [examples.contexts[row] for row in candidates]
    )
    easy = {row for row, logit in zip(candidates, logits, strict=True) if logit < below}
    rows = [row for row in range(len(examples.passages)) if row not in easy]
    kept: dict[str, Any] = {
        name: values[rows] if isinstance(values, np.ndarray) else values and [values[row] for row in rows]
        for name, values in vars(examples).items()
        if name != "counts"
    }
    return replace(examples, **kept, counts=[1] * len(rows))
