"""The share of sarcasm in a file and in its parts, by the soundest method that its labels allow."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.errors import DeadpanError
from deadpan.insight.prevalence import UNFAMILIAR_SPREAD, Errors, Estimate, FlagCorrection, Rate, from_labels
from deadpan.scoring.record import KnownErrors
from deadpan.stats.odds import Floats, Labels

LEAST_LABELS = 30


class Share(NamedTuple):
    rows: int
    flagged: int
    estimate: Estimate
    labels: int  # that the estimate rests on directly; 0 if it is a corrected count of flags


def _rate(flags: Labels) -> Rate:
    return Rate(int(flags.sum()), len(flags))


class Shares:
    def __init__(self, probabilities: Floats, flags: Labels, labels: dict[int, bool] | None, known: KnownErrors):
        if labels is not None and len(labels) < LEAST_LABELS:
            raise DeadpanError(
                f"Only {len(labels)} counted rows have a label. An estimate needs {LEAST_LABELS}, and 200 are better."
            )
        self._probabilities = probabilities
        self._flags = flags
        self._labels = np.full(len(flags), np.nan)
        self._labels[list(labels or {})] = list((labels or {}).values())
        self.errors_here = None
        if (sarcastic := self._labels == 1).any() and (sincere := self._labels == 0).any():
            self.errors_here = Errors(_rate(flags[sarcastic]), _rate(flags[sincere]))
        self._counted = flags if self.errors_here else probabilities >= known.cut
        measured, spread = ([self.errors_here], 0.0) if self.errors_here else (known.sets, UNFAMILIAR_SPREAD)
        self._correction = FlagCorrection(measured, _rate(self._counted), spread)

    def of(self, rows: NDArray[np.bool_] | slice) -> Share | None:
        probabilities, labels = self._probabilities[rows], self._labels[rows]
        if not len(probabilities):
            return None
        labelled = ~np.isnan(labels)
        if (count := int(labelled.sum())) >= LEAST_LABELS:
            estimate = from_labels(labels[labelled] == 1, probabilities[labelled], probabilities)
        else:
            estimate, count = self._correction.estimate(_rate(self._counted[rows])), 0
        return Share(len(probabilities), int(self._flags[rows].sum()), estimate, count)
