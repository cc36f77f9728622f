"""The controller of the fuzzy ensemble: from three branches' probabilities to one verdict, by rules."""

from itertools import product
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from deadpan.stats.odds import Floats

BRANCHES = ("Word2Vec", "GloVe", "BERT")
GRADES = ("low", "medium", "high")
# A rule's name is a grade for each branch. Scoring the grades 0, 1 and 2, a sum of three or more means sarcasm.
DEFAULT_RULES = {
    " ".join(grades): "high" if sum(map(GRADES.index, grades)) >= 3 else "low" for grades in product(GRADES, repeat=3)
}

_Share = Annotated[float, Meta(ge=0, le=1)]


class Controller(Struct, frozen=True):
    """Grades each branch's probability as low, medium or high, and applies the rules to those grades."""

    cutoffs: tuple[_Share, _Share]
    ramp: _Share  # the width over which one grade gives way to the next
    rules: dict[str, Literal["low", "high"]]

    def __post_init__(self) -> None:
        wrong_names = sorted(set(self.rules) ^ set(DEFAULT_RULES))
        if wrong_names:
            raise ValueError(f"the rule {wrong_names[0]!r} is unknown or missing; each is named like 'low high medium'")
        if self.cutoffs[1] - self.cutoffs[0] < self.ramp - 1e-9:
            raise ValueError("the cutoffs must rise, and lie at least `ramp` apart")

    def grades(self, probabilities: Floats) -> Floats:
        """Adds an axis: how far each probability is low, medium and high."""
        lower, upper = self.cutoffs
        if self.ramp:
            low = np.clip(0.5 + (lower - probabilities) / self.ramp, 0, 1)
            high = np.clip(0.5 + (probabilities - upper) / self.ramp, 0, 1)
        else:
            low, high = (probabilities < lower).astype(float), (probabilities > upper).astype(float)
        return np.stack([low, 1 - low - high, high], axis=-1)

    def firing(self, probabilities: Floats) -> Floats:
        """From (texts, branches) to (texts, rules), in the order of DEFAULT_RULES. Each row sums to one."""
        firing: Floats = np.einsum("ni,nj,nk->nijk", *self.grades(probabilities).swapaxes(0, 1))
        return firing.reshape(len(probabilities), -1)

    def output(self, probabilities: Floats) -> Floats:
        """For each text, the share of the firing that went to rules whose verdict is "high"."""
        return self.firing(probabilities) @ np.array([float(self.rules[name] == "high") for name in DEFAULT_RULES])

    def fired(self, probabilities: Floats) -> list[list[str]]:
        """For each text, the rules that fired, strongest first."""
        described = [
            ", ".join(f"{branch} {grade}" for branch, grade in zip(BRANCHES, name.split(), strict=True))
            + f" → {self.rules[name]}"
            for name in DEFAULT_RULES
        ]
        return [
            [f"rule {described[rule]} ({row[rule]:.2f})" for rule in np.argsort(-row) if row[rule] > 1e-9]
            for row in self.firing(probabilities)
        ]
