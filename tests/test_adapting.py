"""Correcting for how a sheet was drawn, and changing a threshold only on evidence."""

from pathlib import Path

import numpy as np
import pytest
from sentences import LABELS, TEXTS
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from table_files import write

import deadpan
from deadpan.detector import model_of
from deadpan.sklearn import SarcasmClassifier
from deadpan.stats.importance import draw_by_score
from deadpan.stats.intervals import auroc_interval, recall_interval
from deadpan.stats.metrics import measure
from deadpan.stats.odds import sigmoid
from deadpan.stats.recalibration import recalibrate
from deadpan.stats.weighted import measure_weighted

PARENT = str(Path(__file__).parent / "fixtures" / "format-1" / "encoder")


def population(seed, shift=0.0, rows=4000):
    """A model's log-odds, which are right but for `shift`, and labels."""
    rng = np.random.default_rng(seed)
    log_odds = rng.normal(-5, 2.2, rows)
    return log_odds, rng.random(rows) < sigmoid(log_odds + shift), rng


def recalibrated(seed, size, threshold=0.3, shift=0.0):
    log_odds, labels, rng = population(seed, shift)
    sheet, chances = draw_by_score(sigmoid(log_odds), threshold, size, rng)
    return recalibrate(log_odds[sheet], labels[sheet], np.ones(size), 1 / chances, threshold), labels, labels[sheet]


def test_rows_are_drawn_with_the_chances_that_are_stated():
    probabilities, rng = sigmoid(population(0, rows=50)[0]), np.random.default_rng(0)
    counts, stated = np.zeros(50), np.zeros(50)
    for _ in range(2000):
        sheet, stated[sheet] = draw_by_score(probabilities, 0.3, 15, rng)
        counts[sheet] += 1
    assert counts.sum() == 2000 * 15 and counts / 2000 == pytest.approx(stated, abs=0.04)
    assert stated.max() == 1 and stated.min() > 0.05
    assert sorted(draw_by_score(probabilities, 0.3, 80, rng)[0]) == list(range(50))


def test_a_model_that_is_right_keeps_its_threshold_and_gets_the_files_base_rate():
    results, everything, sheets = zip(*(recalibrated(seed, 200) for seed in range(20)), strict=True)
    assert sum(result.threshold == 0.3 for result in results) >= 16 and np.mean(sheets) > 4 * np.mean(everything)
    assert np.mean([result.base_rate for result in results]) == pytest.approx(np.mean(everything), rel=0.1)


def test_evidence_changes_the_calibration_and_the_threshold():
    result, everything, _ = recalibrated(0, 1000, shift=2.0)
    assert result.intercept == pytest.approx(2, abs=0.4)
    assert result.base_rate == pytest.approx(everything.mean(), rel=0.15)
    result, _, _ = recalibrated(0, 1000, threshold=0.9)
    assert (result.slope, result.intercept) == (1, 0) and 0.15 < result.threshold < 0.35


def test_weighted_figures_and_the_coverage_of_their_intervals():
    covered = []
    for seed in range(100):
        log_odds, labels, rng = population(seed)
        probabilities = sigmoid(log_odds).round(3)
        sheet, chances = draw_by_score(probabilities, 0.3, 300, rng)
        found = measure_weighted(labels[sheet], probabilities[sheet], 0.3, 1 / chances)
        truth = measure(labels, probabilities, 0.3)
        intervals = (recall_interval(found), truth.recall), (auroc_interval(found), truth.auroc)
        covered.append([low <= value <= high for (low, high), value in intervals])
    assert np.mean(covered, axis=0).min() >= 0.85
    own = {"y_true": labels[sheet], "sample_weight": 1 / chances}
    assert found.auroc == pytest.approx(roc_auc_score(y_score=probabilities[sheet], **own))
    assert found.average_precision == pytest.approx(average_precision_score(y_score=probabilities[sheet], **own))
    assert found.f1 == pytest.approx(f1_score(y_pred=probabilities[sheet] >= 0.3, **own))


def write_sheet(with_weights):
    """Half of its rows are sarcastic, but each of the others stands for nine."""
    rows = [["for training", 1 if label else 9, text, label] for text, label in zip(TEXTS, LABELS, strict=True)]
    table = [["drawn", "weight", "text", "label"], *rows]
    return write(Path("sheet.csv"), table if with_weights else [[row[0], *row[2:]] for row in table])


def test_the_base_rate_is_the_files_and_the_card_has_intervals(run):
    result = run("train", write_sheet(with_weights=True), "-o", "mine", "--recipe", "fast")
    assert deadpan.load("mine").base_rate == pytest.approx(0.1) and "'weight'" not in result.err
    card = Path("mine/README.md").read_text("utf-8")
    assert "weighted to describe the whole file" in card and card.count("| 100% (68% to 100%)") == 2  # 8 of 8


def test_a_sheet_without_weights_leaves_the_parents_base_rate_and_threshold(run):
    result = run("train", write_sheet(with_weights=False), "-o", "mine", "--model", PARENT)
    mine, parent = deadpan.load("mine"), deadpan.load(PARENT)
    assert (mine.base_rate, mine.threshold) == (
        parent.base_rate,
        parent.threshold,
    ) and "lack their weights" in result.err


def test_a_model_that_may_be_no_better_than_chance_says_so(run):
    labels = np.random.default_rng(0).permutation(LABELS).tolist()
    path = write(Path("noise.csv"), [["text", "label"], *zip(TEXTS, labels, strict=True)])
    assert "no better than chance" in run("train", path, "-o", "mine", "--recipe", "fast").out


@pytest.mark.parametrize("recipe", ["adapt", "fast"])
def test_sample_weights_decide_between_contradicting_labels(recipe):
    def fitted(weights):
        classifier = SarcasmClassifier(PARENT, recipe=recipe, settings={"penalty": 0.01})
        return classifier.fit(TEXTS * 2, [*LABELS, *(1 - label for label in LABELS)], sample_weight=weights)

    for weights, least, most in (([9] * 80 + [1] * 80, 0.9, 1), ([1] * 80 + [9] * 80, 0, 0.1)):
        assert least <= roc_auc_score(LABELS, fitted(weights).predict_proba(TEXTS)[:, 1]) <= most
    assert model_of(fitted([1] * 80 + [0] * 80).detector_).manifest.data[0].rows <= 80
    with pytest.raises(deadpan.DeadpanError, match="for each of the 160 texts"):
        fitted([1, -1])
