"""The share of sarcasm in the parts of a file, such as its products or weeks.

A small part says little by itself, so it is pooled towards the whole file. The parts' estimates, weighted by their
rows, average to the whole's.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.insight.prevalence import Correction, Estimate
from deadpan.stats.odds import Floats, clipped_logits, sigmoid

Counts = NDArray[np.int64]

DRAWS = 2000
# How far parts may differ from the whole: standard deviations, as multiples of the whole's share of flags.
_SPREADS = np.array([0.05, 0.1, 0.2, 0.35, 0.6, 1.0, 2.0, 5.0])
_FITTING_STEPS = 60
# How far a part's sarcasm strays from what its flags suggest, as a multiple of that. The detector errs unevenly.
_USUAL_STRAYING = 0.2
_MOST_STRETCH = 3.0
_FALSE_DISCOVERIES = 0.05
_LEAST_DIFFERENCE = 1.25  # a ratio. In a large file far smaller ones are certain, but not worth acting on.


class PartCounts(NamedTuple):
    """Each field has an entry for each part. Together the parts hold every counted row."""

    rows: Counts
    flagged: Counts
    labelled: Counts
    sarcastic: Counts  # among the labelled


class FlagScale:
    """Turns the share of flags in a part of a file into its share of sarcasm, once for each random draw."""

    def __init__(self, whole: Correction, flag_share: float) -> None:
        rng = np.random.default_rng(0)
        chosen = rng.integers(len(whole.shares), size=DRAWS)
        self._shares, precisions = whole.shares[chosen], whole.precisions[chosen]
        self._flag_share = flag_share
        # False alarms that fall evenly on all parts make the parts look more alike than they are.
        # Others rise and fall with the sarcasm. The draws allow for any mixture of the two kinds.
        even_false_alarms = rng.beta(0.5, 0.5, DRAWS) * (1 - precisions)
        stretch = np.minimum(1 / (1 - even_false_alarms), _MOST_STRETCH)
        # Flags that are right no more often than chance say nothing about a part.
        self._stretch = np.where(precisions > np.minimum(self._shares, 0.5), stretch, 0.0)

    def to_shares(self, flag_shares: Floats) -> Floats:
        excess = flag_shares / self._flag_share - 1 if self._flag_share else 0.0
        return np.clip(self._shares * (1 + self._stretch * excess), 0, 1)


def pooled_estimates(counts: PartCounts, whole: Correction) -> list[Estimate]:
    """An estimate for each part, from its flags and from any labels that fell in it."""
    flag_share = float(counts.flagged.sum() / counts.rows.sum())
    scale = FlagScale(whole, flag_share)
    # Parts with equal counts get equal estimates, which keeps 100,000 groups quick.
    distinct, places, copies = np.unique(np.column_stack(counts), axis=0, return_inverse=True, return_counts=True)
    rows, flagged = distinct[:, 0], distinct[:, 1]
    centre = (counts.flagged.sum() + 0.5) / (counts.rows.sum() + 1)
    strengths = _prior_strength(centre, _SPREADS)
    chances = _chances_of_each_spread(flagged, rows, copies, centre, strengths)

    rng = np.random.default_rng(0)
    found = np.empty((len(distinct), 3))
    for index, (own_rows, own_flagged, labelled, sarcastic) in enumerate(distinct.tolist()):
        strength = rng.choice(strengths, DRAWS, p=chances[index])
        flag_shares = rng.beta(centre * strength + own_flagged, (1 - centre) * strength + own_rows - own_flagged)
        found[index] = _with_own_labels(scale.to_shares(flag_shares), sarcastic, labelled, rng)

    shares = _averaging_to(whole.estimate.share, found[:, 0], rows * copies)
    nothing_seen = (flagged == 0) & (distinct[:, 3] == 0)
    lows = np.where(nothing_seen, 0, np.minimum(found[:, 1], shares))
    estimates = list(map(Estimate, shares.tolist(), lows.tolist(), np.maximum(found[:, 2], shares).tolist()))
    for index in np.flatnonzero(rows == counts.rows.sum()).tolist():
        estimates[index] = whole.estimate
    return [estimates[place] for place in places.ravel()]


def _prior_strength(mean: float | Floats, spread: Floats) -> Floats:
    """How many rows a beta prior is worth, given its standard deviation as a multiple of its rarer class's share."""
    rarer = np.minimum(mean, 1 - mean)
    return np.maximum((1 - rarer) / (rarer * spread**2) - 1, 0.5)


def _log_likelihood(hits: Counts | int, rows: Counts | int, mean: float | Floats, strength: Floats) -> Floats:
    """Of the beta-binomial distribution, without the term that is the same for every prior."""
    from scipy.special import betaln  # slow to import, and prediction never needs it

    prior_hits, prior_misses = mean * strength, (1 - mean) * strength
    return betaln(prior_hits + hits, prior_misses + rows - hits) - betaln(prior_hits, prior_misses)


def _normalised(log_weights: Floats) -> Floats:
    weights = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


def _chances_of_each_spread(flagged: Counts, rows: Counts, copies: Counts, centre: float, strengths: Floats) -> Floats:
    """Empirical Bayes with a mixture of priors, so that one part can lie far out while hundreds lie close.

    The mixture's weights are fitted by expectation-maximisation, as if one more part had been seen of each spread.
    """
    log_likelihoods = _log_likelihood(flagged[:, None], rows[:, None], centre, strengths)
    weights = np.ones(len(strengths))
    for _ in range(_FITTING_STEPS):
        weights = copies @ _normalised(log_likelihoods + np.log(weights)) + 1
    return _normalised(log_likelihoods + np.log(weights))


def _with_own_labels(expected: Floats, sarcastic: int, labelled: int, rng: np.random.Generator) -> list[float]:
    """The mean and 95% interval of a part's share, given draws of what its flags suggest, and its labels."""
    expected = np.clip(expected, 1e-4, 1 - 1e-4)
    strength = _prior_strength(expected, _USUAL_STRAYING * np.exp(rng.normal(0, 0.7, DRAWS)))
    if labelled:
        # A few draws ignore the flags, so that labels can overrule a detector that is blind to this part.
        blind = rng.random(DRAWS) < min(labelled / 2000, 0.05)
        expected, strength = np.where(blind, 0.5, expected), np.where(blind, 1.0, strength)
        kept = rng.choice(DRAWS, DRAWS, p=_normalised(_log_likelihood(sarcastic, labelled, expected, strength)))
        expected, strength = expected[kept], strength[kept]
    shares = rng.beta(expected * strength + sarcastic, (1 - expected) * strength + labelled - sarcastic)
    return [float(shares.mean()), *np.quantile(shares, [0.025, 0.975]).tolist()]


def _averaging_to(target: float, shares: Floats, rows: Counts) -> Floats:
    """The shares, with one constant added to their log-odds so that their weighted mean is `target`."""
    from scipy.optimize import brentq

    if target in (0, 1):
        return np.full(len(shares), float(target))
    log_odds = clipped_logits(shares)
    shift = brentq(lambda shift: np.average(sigmoid(log_odds + shift), weights=rows) - target, -100, 100)
    return sigmoid(log_odds + shift)


def standing_out(hits: Counts, rows: Counts) -> NDArray[np.int64]:
    """For each part, 1 if it clearly has more hits than the other parts together, -1 if fewer, and otherwise 0.

    An exact binomial test of the part's share of all hits, with Benjamini and Hochberg's allowance for many parts.
    """
    from scipy.special import bdtr, bdtrc

    all_hits, all_rows = int(hits.sum()), int(rows.sum())
    tested = (rows > 0) & (rows < all_rows)
    hits, rows = hits[tested], rows[tested]
    as_many, as_few = bdtrc(hits - 1, all_hits, rows / all_rows), bdtr(hits, all_hits, rows / all_rows)
    clear = _discoveries(2 * np.minimum(as_many, as_few))
    own, others = hits / rows, (all_hits - hits) / (all_rows - rows)
    directions = np.zeros(len(tested), dtype=np.int64)
    directions[tested] = np.select(
        [clear & (own >= _LEAST_DIFFERENCE * others), clear & (others >= _LEAST_DIFFERENCE * own)], [1, -1]
    )
    return directions


def _discoveries(p_values: Floats) -> NDArray[np.bool_]:
    """Benjamini and Hochberg's procedure. SciPy has it too, but importing scipy.stats takes 30 MB."""
    ordered = np.sort(p_values)
    passing = ordered[ordered * len(ordered) <= _FALSE_DISCOVERIES * np.arange(1, len(ordered) + 1)]
    return p_values <= passing.max(initial=-1)
