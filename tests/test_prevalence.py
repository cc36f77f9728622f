from collections import Counter
from statistics import NormalDist

import numpy as np
import pytest
from scipy.stats import binomtest

from deadpan.insight.prevalence import Errors, Rate, from_error_rates, from_labels, from_similar_sets, wilson
from deadpan.stats.odds import logit, sigmoid
from deadpan.stats.reservoir import Reservoir

SEPARATION = 2**0.5 * NormalDist().inv_cdf(0.85)  # between the classes' scores, for an AUROC of 0.85


@pytest.mark.parametrize("found", [0, 3, 100, 200])
def test_wilson_agrees_with_scipy(found):
    assert wilson(found / 200, 200)[1:] == pytest.approx(binomtest(found, 200).proportion_ci(method="wilson"))


@pytest.mark.parametrize("share", [0.02, 0.1, 0.3])
def test_the_interval_from_200_labels_covers_the_truth(share):
    rng = np.random.default_rng(0)
    covered, widths, plain_widths = [], [], []
    for _ in range(5000):
        labels = rng.random(5000) < share
        scores = rng.normal(SEPARATION * labels)
        probabilities = sigmoid(SEPARATION * scores - SEPARATION**2 / 2 + logit(0.1))  # calibrated for another share
        _, low, high = from_labels(labels[:200], probabilities[:200], probabilities)
        _, plain_low, plain_high = wilson(labels[:200].mean(), 200)
        covered.append(low <= share <= high)
        widths.append(high - low)
        plain_widths.append(plain_high - plain_low)
    print(
        f"{share:.0%}: covered {np.mean(covered):.1%}, width {np.mean(widths) / np.mean(plain_widths):.2f} of Wilson's"
    )
    assert np.mean(covered) >= 0.92
    assert np.mean(widths) <= (0.95 if share == 0.3 else 1) * np.mean(plain_widths)


def test_useless_and_perfect_scores():
    labels = np.arange(200) < 50
    assert from_labels(labels, np.full(200, 0.3), np.full(900, 0.3)) == wilson(0.25, 200)
    assert from_labels(labels, labels * 1.0, (np.arange(10_000) < 2000) * 1.0) == pytest.approx((0.2, 0.19, 0.21), 0.02)
    assert from_labels(labels, labels * 0.5, labels * 0.5) == pytest.approx(wilson(0.25, 200))


def test_flags_are_corrected_for_known_errors():
    errors = Errors(Rate(6000, 10_000), Rate(1000, 10_000))
    flags = Rate(20_000, 100_000)  # 20% * 0.6 + 80% * 0.1
    exact, unfamiliar = (from_error_rates([errors], flags, spread).estimate for spread in (0, 0.3))
    assert exact == pytest.approx((0.2, 0.19, 0.21), abs=0.005)
    assert unfamiliar.low < 0.15 < 0.25 < unfamiliar.high


@pytest.mark.parametrize("flags", [Rate(0, 1), Rate(0, 10**6), Rate(1, 1), Rate(10**6, 10**6)])
@pytest.mark.parametrize("recall", [Rate(60, 100), Rate(0, 10**4)])
@pytest.mark.parametrize("method", [from_error_rates, from_similar_sets])
def test_extreme_counts_give_an_interval(flags, recall, method):
    share, low, high = method([Errors(recall, Rate(1000, 10_000))], flags).estimate
    assert 0 <= low <= share <= high <= 1 and low < high
    assert flags.flagged or share == 0


def test_more_flags_than_the_known_recall_allows_leave_every_share_possible():
    assert from_error_rates([Errors(Rate(50, 100), Rate(10, 1000))], Rate(990, 1000)).estimate == (0.99, 0, 1)


def test_a_weak_models_flags_may_all_be_false_alarms():
    weak, strong = ([Errors(Rate(right, 60), Rate(40 - right, 2500))] * 5 for right in (4, 30))
    assert from_similar_sets(weak, Rate(40, 2500)).estimate.low < 0.002
    assert from_similar_sets(strong, Rate(40, 2500)).estimate.low > 0.01


def test_the_interval_from_similar_sets_covers_a_new_source():
    rng = np.random.default_rng(0)

    def source():
        share, recall, precision = rng.uniform(0.01, 0.05), *sigmoid(rng.normal(0, 0.35, 2))
        sarcastic = rng.binomial(2500, share)
        false_alarms = rng.poisson(2500 * share * recall * (1 / precision - 1))
        return Errors(Rate(rng.binomial(sarcastic, recall), sarcastic), Rate(false_alarms, 2500 - sarcastic))

    covered, widths = [], []
    for _ in range(150):
        new = source()
        _, low, high = from_similar_sets([source() for _ in range(5)], new.flags).estimate
        covered.append(low <= new.sarcastic.rows / 2500 <= high)
        widths.append(high - low)
    print(f"A new source: covered {np.mean(covered):.1%}, median width {np.median(widths):.1%}")
    assert np.mean(covered) >= 0.92 and np.median(widths) < 0.05


def test_a_reservoir_favours_no_position():
    drawn = Counter()
    for seed in range(2000):
        reservoir = Reservoir(3, seed)
        for start, count in ((0, 2), (2, 9), (11, 1)):
            reservoir.offer(count, lambda index, start=start: None if start + index in (4, 5) else start + index)
        drawn.update(reservoir.items())
    assert sorted(drawn) == [0, 1, 2, 3, 6, 7, 8, 9, 10, 11]
    assert all(530 < count < 670 for count in drawn.values())
