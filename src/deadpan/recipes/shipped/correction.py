"""A ridge-penalised linear correction to a model's log-odds, learned from a user's labelled rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.stats.logistic import fit_logistic
from deadpan.stats.odds import Floats, Labels, sigmoid

_ENOUGH_ROWS = 400


class EncodedRows(NamedTuple):
    """Labelled texts as the parent model reads them."""

    features: Floats  # of each text's most sarcastic passage
    log_odds: Floats
    labels: Labels
    weights: Floats

    def take(self, rows: Labels | NDArray[np.intp]) -> "EncodedRows":
        return EncodedRows(self.features[rows], self.log_odds[rows], self.labels[rows], self.weights[rows])


class Correction(NamedTuple):
    weights: Floats
    bias: float

    def of(self, features: Floats) -> Floats:
        """What to add to the parent's log-odds."""
        return features @ self.weights + self.bias


def fit_correction(rows: EncodedRows, penalty: float) -> Correction:
    """It reorders texts, and leaves the number that are flagged about as it was. Recalibration may change that."""
    probabilities = sigmoid(rows.log_odds)
    # Centred on the uncertain rows, which are the ones that a correction moves across the threshold.
    centre = np.average(rows.features, axis=0, weights=probabilities * (1 - probabilities) + 1e-9)
    centred = rows.features - centre
    spread = max(float(np.sqrt((centred**2).sum(axis=1).mean())), 1e-6)  # so that one penalty suits any encoder
    # A few dozen rows can contradict the model by chance, and must not overturn it.
    penalty *= max(1.0, float(np.sqrt(_ENOUGH_ROWS / len(centred))))
    coefficients, _ = fit_logistic(centred / spread, rows.labels, rows.weights, penalty, rows.log_odds)
    return Correction(coefficients / spread, -float(centre @ coefficients) / spread)


def cross_validated_log_odds(rows: EncodedRows, folds: NDArray[np.intp], penalty: float) -> Floats:
    """Each row's log-odds under a correction that was fitted on the other folds."""
    log_odds = rows.log_odds.copy()
    for fold in np.unique(folds):
        held_out = folds == fold
        log_odds[held_out] += fit_correction(rows.take(~held_out), penalty).of(rows.features[held_out])
    return log_odds
