"""Seeded simulations of the estimates for groups and periods. `pytest -s` prints their coverage."""

import os

import numpy as np
import pytest

from deadpan.insight.pooling import standing_out
from deadpan.insight.prevalence import Errors, Rate
from deadpan.reports.shares import Shares
from deadpan.scoring.record import KnownErrors
from deadpan.stats.odds import logit, sigmoid

REPEATS = int(os.environ.get("SIMULATION_REPEATS", 1))  # the manual's figures use 10
RECALL, FALSE_ALARMS = 0.55, 0.015
KNOWN = KnownErrors(0.5, [Errors(Rate(55, 100), Rate(36, 2400))] * 5, [f"customer-{name}" for name in "abcde"])


def simulate(rates, rng, labels=0):
    """The shares of rows that are sarcastic at these rates, flagged by a detector with the errors above."""
    truth = rng.random(len(rates)) < rates
    flags = rng.random(len(rates)) < np.where(truth, RECALL, FALSE_ALARMS)
    given = np.full(len(rates), np.nan)
    sample = rng.permutation(len(rates))[:labels]
    given[sample] = truth[sample]
    return Shares(np.where(flags, 0.8, 0.02), flags, given, KNOWN, like_customers=True, base_rate=0.04)


def parts_of(shares, groups):
    return shares.of_parts(list(map(str, range(groups.max() + 1))), groups)


@pytest.mark.parametrize("labels", [0, 200])
@pytest.mark.parametrize("spread", [0, 0.7])
def test_the_intervals_of_small_groups_cover_their_rates(spread, labels):
    rng = np.random.default_rng(0)
    covered, errors, unpooled_errors = [], [], []
    for _ in range(15 * REPEATS):
        rates = sigmoid(rng.normal(logit(0.04), spread, 40))
        groups = np.repeat(np.arange(40), rng.integers(20, 150, 40))
        shares = simulate(rates[groups], rng, labels)
        parts = parts_of(shares, groups)
        estimates = np.array([part.estimate for part in parts])
        assert np.average(estimates[:, 0], weights=[part.rows for part in parts]) == pytest.approx(
            shares.estimate.share
        )
        covered += list((estimates[:, 1] <= rates) & (rates <= estimates[:, 2]))
        errors += list(estimates[:, 0] - rates)
        unpooled = np.array([(part.flagged / part.rows - FALSE_ALARMS) / (RECALL - FALSE_ALARMS) for part in parts])
        unpooled_errors += list(unpooled.clip(0) - rates)
    error = np.abs(errors).mean() / np.abs(unpooled_errors).mean()
    print(f"Groups, spread {spread}, {labels} labels: covered {np.mean(covered):.1%}, error {error:.2f} of unpooled")
    assert np.mean(covered) >= 0.93 and error < 0.8


@pytest.mark.parametrize(
    ("start", "end", "bursts", "labels"),
    [(0.04, 0.04, 0, 0), (0.04, 0.04, 0.6, 0), (0.02, 0.08, 0, 0), (0.02, 0.08, 0, 200), (0.08, 0.02, 0, 5000)],
)
def test_the_interval_of_a_trend_covers_its_change(start, end, bursts, labels):
    rng = np.random.default_rng(0)
    days = np.arange(5000) % 365
    covered, directions = [], []
    for _ in range(60 * REPEATS):
        weekly = rng.normal(0, bursts, 53)[days // 7]
        rates = sigmoid(logit(start) + (logit(end) - logit(start)) * days / 364 + weekly)
        trend = simulate(rates, rng, labels).trend((24 * days).astype("datetime64[h]"))
        covered.append(trend.low <= end - start <= trend.high)
        directions.append(trend.direction == np.sign(end - start))
    print(
        f"Trend {start:.0%} to {end:.0%}, bursts {bursts}, {labels} labels: covered {np.mean(covered):.0%}, "
        f"right direction {np.mean(directions):.0%}"
    )
    assert np.mean(covered) >= 0.9 and np.mean(directions) >= (0.9 if start == end else 0.8)


def test_a_group_stands_out_among_500_and_chance_alone_marks_none():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(500), 40)
    parts = parts_of(simulate(np.where(groups == 321, 0.6, 0.03), rng), groups)
    assert [part.name for part in parts if part.stands_out] == ["321"]
    assert parts[321].estimate.share > 0.25 > 0.08 > max(part.estimate.share for part in parts[:321])
    marked = [standing_out(rng.binomial(40, 0.03, 500), np.full(500, 40)).any() for _ in range(60)]
    assert np.mean(marked) <= 0.05


def test_no_part_gets_sarcasm_that_the_whole_lacks():
    groups = np.repeat(np.arange(4), [1, 99, 200, 200])
    no_flags, unlabelled = np.zeros(500, dtype=bool), np.full(500, np.nan)
    many_flags, all_sincere = np.arange(500) % 3 == 0, np.where(np.arange(500) % 5, np.nan, 0)
    for flags, labels, like_customers in [
        (no_flags, unlabelled, True),
        (no_flags, unlabelled, False),
        (many_flags, all_sincere, True),
    ]:
        shares = Shares(flags * 0.9, flags, labels, KNOWN, like_customers, 0.04)
        lone_row, *others = parts_of(shares, groups)
        assert shares.estimate.share == 0 and lone_row.estimate is None
        assert all(part.estimate.share == part.estimate.low == 0 < part.estimate.high < 0.2 for part in others)
        assert shares.trend(np.arange(500).astype("datetime64[h]")) is None


def test_labels_overrule_a_detector_that_is_blind_to_a_group():
    groups = np.repeat([0, 1], 1000)
    truth = np.arange(2000) % np.where(groups, 2, 20) == 0
    flags = truth & (groups == 0)
    for labels in (truth * 1.0, np.where(np.arange(2000) % 7, np.nan, truth)):
        seen, unseen = parts_of(Shares(flags * 0.9, flags, labels, KNOWN, True, 0.04), groups)
        assert unseen.estimate.low < 0.5 < unseen.estimate.high < 0.65 and seen.estimate.share < 0.1


def test_other_text_and_many_flags_are_doubted():
    def shares(flagged, like_customers=True, known=KNOWN):
        flags = np.arange(2000) < flagged
        return Shares(flags * 0.9, flags, np.full(2000, np.nan), known, like_customers, 0.04)

    assert shares(80).doubt is None and shares(80).estimate.high - shares(80).estimate.low < 0.1
    assert shares(80, like_customers=False).doubt.name == "OTHER_TEXT"
    assert shares(80, known=KnownErrors(0.5, KNOWN.sets)).doubt.name == "NOT_MEASURED"
    assert shares(600).doubt.name == "MANY_FLAGS"


@pytest.mark.parametrize("separation", [3, 5])
def test_a_file_with_much_sarcasm_is_estimated_whether_that_is_subtle_or_plain(separation):
    truth = np.arange(4000) < 1200
    scores = np.random.default_rng(0).normal(separation * truth)
    probabilities = sigmoid(separation * scores - separation**2 / 2 + logit(0.04))
    shares = Shares(probabilities, probabilities >= 0.5, np.full(4000, np.nan), KNOWN, True, 0.04)
    assert shares.method.name == "SCORES" and shares.estimate.share == pytest.approx(0.3, abs=0.02)
