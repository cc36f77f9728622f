import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from deadpan.stats.calibration import choose_threshold, fit_calibration, least_threshold, weights_at
from deadpan.stats.logistic import fit_logistic
from deadpan.stats.metrics import calibration_error, measure
from deadpan.stats.odds import log_mean_exp, logit, sigmoid
from deadpan.stats.splits import assign_folds


@pytest.mark.parametrize("seed", range(5))
def test_metrics_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    probabilities = rng.random(300).round(1)  # with ties
    labels = rng.random(300) < probabilities
    flags = probabilities >= 0.6
    scores = measure(labels, probabilities, 0.6)
    assert scores.auroc == pytest.approx(metrics.roc_auc_score(labels, probabilities))
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(labels, flags))
    assert scores.precision == pytest.approx(metrics.precision_score(labels, flags))
    assert scores.recall == pytest.approx(metrics.recall_score(labels, flags))
    assert scores.f1 == pytest.approx(metrics.f1_score(labels, flags))
    assert scores.macro_f1 == pytest.approx(metrics.f1_score(labels, flags, average="macro"))
    assert list(vars(scores.confusion_matrix).values()) == metrics.confusion_matrix(labels, flags).ravel().tolist()


def test_calibration_error_of_a_worked_example():
    probabilities = np.repeat([0.1, 0.8], 10)
    labels = np.array([True] * 3 + [False] * 7 + [True] * 8 + [False] * 2)
    assert calibration_error(labels, probabilities) == pytest.approx((0.2 + 0.0) / 2)


def test_logistic_regression_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    features, weights = rng.normal(size=(200, 4)), rng.random(200)
    labels = features[:, 0] + rng.normal(size=200) > 0.5
    coefficients, bias = fit_logistic(features, labels, weights, penalty=2.0)
    expected = LogisticRegression(C=0.5, tol=1e-8).fit(features, labels, sample_weight=weights)
    assert [*coefficients, bias] == pytest.approx([*expected.coef_[0], *expected.intercept_], abs=1e-3)


def test_calibration_recovers_the_true_odds_at_another_base_rate():
    rng = np.random.default_rng(0)
    labels = np.arange(40_000) % 2 == 0
    evidence = rng.normal(np.where(labels, 1, -1))  # its log likelihood ratio is twice itself
    slope, intercept = fit_calibration(evidence, labels, weights_at(0.1, labels))
    assert (slope, intercept) == pytest.approx((2, logit(0.1)), abs=0.06)


def test_calibration_never_reverses_a_ranking():
    labels = np.arange(200) < 100
    assert fit_calibration(np.where(labels, -1.0, 1.0), labels, np.ones(200))[0] > 0


def test_thresholds():
    probabilities = np.array([0.1, 0.2, 0.6, 0.9])
    assert choose_threshold(probabilities, probabilities > 0.5, np.ones(4)) == pytest.approx(0.4, abs=0.011)
    assert least_threshold(probabilities, 0.25) == 0.61


def test_repeating_passages_does_not_raise_a_score():
    once, often, mixed = log_mean_exp(np.array([1.0] + [1.0] * 50 + [-3.0, 2.0]), np.array([1, 50, 2]), 1.0)
    assert once == pytest.approx(1) and often == pytest.approx(1)
    assert mixed == pytest.approx(np.log((np.exp(-3) + np.exp(2)) / 2))
    assert sigmoid([-1e4, 0, 1e4]).tolist() == [0, 0.5, 1]


def test_folds_keep_copies_together_and_share_out_a_rare_class():
    groups = [str(row // 2) for row in range(100)]
    labels = np.arange(100) < 10
    folds = assign_folds(groups, labels, 5, seed=1)
    assert np.array_equal(folds[::2], folds[1::2])
    assert np.bincount(folds[labels]).tolist() == [2] * 5
    assert np.bincount(folds).tolist() == [20] * 5
