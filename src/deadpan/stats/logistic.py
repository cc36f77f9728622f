"""Ridge-penalised logistic regression, on dense or sparse features."""

from typing import Any

import numpy as np

from deadpan.stats.odds import Floats, Labels, sigmoid


def fit_logistic(
    features: Any, targets: Labels | Floats, weights: Floats, penalty: float, offsets: Floats | float = 0.0
) -> tuple[Floats, float]:
    """Coefficients and an unpenalised bias that correct `offsets`, which are logits known beforehand."""
    from scipy.optimize import minimize  # slow to import, and prediction never needs it

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        coefficients = parameters[:-1]
        logits = features @ coefficients + parameters[-1] + offsets
        errors = weights * (sigmoid(logits) - targets)
        loss = weights @ (np.logaddexp(0, logits) - targets * logits) + penalty / 2 * coefficients @ coefficients
        return loss, np.append(features.T @ errors + penalty * coefficients, errors.sum())

    start = np.zeros(features.shape[1] + 1)
    found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 300, "ftol": 1e-8}).x
    return found[:-1], float(found[-1])
