"""The share of sarcasm among many texts, corrected for the detector's errors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.stats.intervals import Z_95, wilson_interval
from deadpan.stats.odds import Floats, Labels, clipped_logits, logit, sigmoid

_LEAST_PER_CLASS = 8  # with fewer, how well the scores fit the labels is itself too uncertain to count on
_DRAWS = 20_000
_WORTH_TO_PARTS = 0.7  # labels count both for the whole and for their own part, so the whole's draws are widened
_USUAL_SPREAD = 0.22  # what is expected of the standard deviation, between sources, of log(sarcastic rows per flag)
_LEAST_DRAWS = 400
_WEAK_PRECISION = 1 / 3
UNFAMILIAR_SPREAD = 0.3  # the standard deviation, in log-odds, by which error rates are let differ on new text
UNKNOWN_SPREAD = 1.0  # the same, where there are too few sets to show how the rates differ


class Estimate(NamedTuple):
    """A share with its 95% interval."""

    share: float
    low: float
    high: float


class Rate(NamedTuple):
    flagged: int
    rows: int


class Errors(NamedTuple):
    """How a detector flagged one set of labelled rows."""

    sarcastic: Rate
    sincere: Rate

    @property
    def flags(self) -> Rate:
        return Rate(self.sarcastic.flagged + self.sincere.flagged, self.sarcastic.rows + self.sincere.rows)


class Correction(NamedTuple):
    """A file's share of sarcasm, with the random draws through which its parts inherit the uncertainty."""

    estimate: Estimate
    shares: Floats
    precisions: Floats  # for each of `shares`, how many of the flags are right


def wilson(share: float, rows: float) -> Estimate:
    """Wilson's interval for a share that was counted among `rows`."""
    return Estimate(share, *wilson_interval(share, rows))


def scores_can_help(labels: Labels, sampled: Floats) -> bool:
    """Whether `from_labels` will use the probabilities. If not, it gives Wilson's interval for the labels alone."""
    return bool(min(labels.sum(), (~labels).sum()) >= _LEAST_PER_CLASS and np.ptp(sampled) > 0)


def from_labels(labels: Labels, sampled: Floats, everything: Floats) -> Estimate:
    """Prediction-powered inference, given the probabilities of a random labelled sample and of all rows.

    The labels' mean is corrected by how far the sample's probabilities stray from the file's, with the least-squares
    weight (PPI++). The interval is Wilson's at the number of labels that this is worth, so it holds for small shares.
    """
    rows, share = len(labels), float(labels.mean())
    if not scores_can_help(labels, sampled):
        return wilson(share, rows)
    weight = float(np.cov(labels, sampled)[0, 1] / sampled.var(ddof=1))
    corrected = min(max(share + weight * float(everything.mean() - sampled.mean()), 0.0), 1.0)
    # Fitting the weight costs a degree of freedom. The file's own mean is uncertain too.
    unexplained = float((labels - weight * sampled).var(ddof=2))
    variance = unexplained / rows + weight**2 * float(sampled.var(ddof=1)) / len(everything)
    return wilson(corrected, float(labels.var(ddof=1)) / variance)


def with_draws(estimate: Estimate, errors: Errors) -> Correction:
    """For an estimate from labels. `errors` is how the detector flagged the labelled rows."""
    rng = np.random.default_rng(0)
    middle = (estimate.low + estimate.high) / 2
    labels_worth = _WORTH_TO_PARTS * middle * (1 - middle) * (2 * Z_95 / (estimate.high - estimate.low)) ** 2
    shares = rng.beta(estimate.share * labels_worth + 0.5, (1 - estimate.share) * labels_worth + 0.5, _DRAWS)
    return Correction(estimate, shares, rng.beta(errors.sarcastic.flagged + 1, errors.sincere.flagged + 1, _DRAWS))


def from_similar_sets(sets: Sequence[Errors], flags: Rate) -> Correction:
    """The share of flags, times the number of sarcastic rows that a flag stood for in similar labelled sets.

    That number is precision / recall. Where sarcasm is rare it varies far less between sources than the rate of false
    alarms does. Each set must hold sarcasm at its natural rate.
    """
    rng = np.random.default_rng(0)
    log_ratios = _log_ratios_of_a_new_source(sets, rng)
    shares = np.minimum(_flag_shares(flags, rng) * np.exp(log_ratios), 1)
    middle = min(flags.flagged / flags.rows * float(np.exp(np.median(log_ratios))), 1.0)
    right, wrong = np.array([(errors.sarcastic.flagged, errors.sincere.flagged) for errors in sets]).T
    chosen = rng.integers(len(sets), size=_DRAWS)
    precisions = rng.beta(right[chosen] + 1, wrong[chosen] + 1)
    estimate = _interval(middle, shares, flags.rows)
    if right.sum() < _WEAK_PRECISION * (right.sum() + wrong.sum()):
        # Such a model's false alarms alone could explain a file's flags, so only the surely right ones count.
        surely_right = flags.flagged / flags.rows * float(np.quantile(precisions, 0.025))
        estimate = estimate._replace(low=min(estimate.low, surely_right))
    return Correction(estimate, shares, precisions)


def _log_ratios_of_a_new_source(sets: Sequence[Errors], rng: np.random.Generator) -> Floats:
    """Draws of log(sarcastic rows per flag), predicted by a Bayesian random-effects model of the sets."""
    sarcastic = np.array([errors.sarcastic.rows for errors in sets]) + 0.5
    flagged = np.array([errors.flags.flagged for errors in sets]) + 0.5
    found = np.array([errors.sarcastic.flagged for errors in sets])
    log_ratios = np.log(sarcastic / flagged)
    counting_variances = (sarcastic + flagged - 2 * found) / (sarcastic * flagged)

    # Spreads between sources are drawn from their prior, then kept as often as they explain the sets.
    spreads = _USUAL_SPREAD * np.exp(rng.normal(0, 0.4, _DRAWS))
    weights = 1 / (counting_variances + spreads[:, None] ** 2)
    total = weights.sum(axis=1)
    means = weights @ log_ratios / total
    misfit = (weights * (log_ratios - means[:, None]) ** 2).sum(axis=1)
    log_likelihoods = (np.log(weights).sum(axis=1) - np.log(total) - misfit) / 2
    likelihoods = np.exp(log_likelihoods - log_likelihoods.max())
    kept = rng.choice(_DRAWS, _DRAWS, p=likelihoods / likelihoods.sum())
    return rng.normal(means[kept], np.sqrt(1 / total[kept] + spreads[kept] ** 2))


def likeliest_share(probabilities: Floats, base_rate: float) -> float:
    """The maximum-likelihood share, for probabilities that are calibrated at `base_rate` (Saerens and others, 2002).

    It is the base rate at which the probabilities would average to that same rate.
    """
    evidence = np.exp(clipped_logits(probabilities) - logit(base_rate))
    low, high = 0.0, 1.0
    for _ in range(20):
        share = (low + high) / 2
        mean_probability = np.mean(share * evidence / (share * evidence + 1 - share))
        low, high = (share, high) if mean_probability > share else (low, share)
    return share


def centred_on(share: float, correction: Correction, rows: int) -> Correction:
    """Another estimate, with the same relative uncertainty."""
    shares = np.minimum(correction.shares * share / np.median(correction.shares), 1)
    return Correction(_interval(share, shares, rows), shares, correction.precisions)


def from_error_rates(sets: Sequence[Errors], flags: Rate, spread: float = UNFAMILIAR_SPREAD) -> Correction:
    """Rogan and Gladen's correction of a share of flags, over recalls and false-alarm rates drawn from the sets'.

    Only rates that could have given the file's own share of flags are kept.
    """
    rng = np.random.default_rng(0)
    if not sets:
        return _any_share(flags, rng)

    def draw(rates: Sequence[Rate], chosen: NDArray[np.int64]) -> Floats:
        flagged, rows = np.array(rates)[chosen].T
        log_odds = np.log(rng.gamma(flagged + 0.5) / rng.gamma(rows - flagged + 0.5))
        return sigmoid(log_odds + rng.normal(0, spread, _DRAWS))

    chosen = rng.integers(len(sets), size=_DRAWS)
    false_alarms = draw([errors.sincere for errors in sets], chosen)
    # A set with no sarcasm borrows the recall of another.
    with_sarcasm = [index for index, errors in enumerate(sets) if errors.sarcastic.rows]
    chosen = np.where(np.isin(chosen, with_sarcasm), chosen, rng.choice(with_sarcasm, _DRAWS))
    recalls = draw([errors.sarcastic for errors in sets], chosen)

    flag_shares = _flag_shares(flags, rng)
    misfit = np.maximum(false_alarms - flag_shares, flag_shares - recalls)
    kept = (misfit <= max(0, np.sort(misfit)[_LEAST_DRAWS])) & (recalls > false_alarms)
    # Flags that tell nothing, or that are more than any measured recall could give, leave every share possible.
    if not kept.any() or (flag_shares > recalls).all():
        return _any_share(flags, rng)
    recalls, false_alarms, flag_shares = recalls[kept], false_alarms[kept], flag_shares[kept]
    shares = np.clip((flag_shares - false_alarms) / (recalls - false_alarms), 0, 1)
    estimate = _interval(float(np.median(shares)) if flags.flagged else 0.0, shares, flags.rows)
    return Correction(estimate, shares, np.minimum(shares * recalls / flag_shares, 1))


def _any_share(flags: Rate, rng: np.random.Generator) -> Correction:
    """Flags that tell nothing, or whose errors are unknown, leave every share possible."""
    return Correction(Estimate(flags.flagged / flags.rows, 0.0, 1.0), rng.random(_DRAWS), np.zeros(_DRAWS))


def _flag_shares(flags: Rate, rng: np.random.Generator) -> Floats:
    return rng.beta(flags.flagged + 0.5, flags.rows - flags.flagged + 0.5, _DRAWS)


def _interval(share: float, draws: Floats, rows: int) -> Estimate:
    low, high = np.quantile(draws, [0.025, 0.975]).tolist()
    # Clipping at 0 or 1 can squeeze the draws to a point, which no count of rows could justify.
    counting = wilson(share, rows)
    return Estimate(share, min(low, counting.low), max(high, counting.high))
