import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from table_files import write

import deadpan

RNG = np.random.default_rng(0)
LABELS = (RNG.random(200) < 0.3).astype(int)
STRONG, WEAK = ((LABELS * gap + RNG.normal(size=200)).round(1) for gap in (3, 0.5))


@pytest.fixture
def judge(run):
    """Evaluates a file of these columns, which has no text."""

    def judge(*flags, label=LABELS, **columns):
        write(Path("in.csv"), [["label", *columns], *zip(label, *columns.values(), strict=True)])
        named = [flag for name in columns for flag in ("--scores-column", name)] if "=" not in str(flags) else []
        return run("evaluate", "in.csv", *named, *flags)

    return judge


def test_scores_on_any_scale(judge):
    assert "--threshold" in judge(mine=WEAK).err
    found = json.loads(judge("--json", "--threshold", -0.2, mine=WEAK).out)
    expected = roc_auc_score(LABELS, WEAK), average_precision_score(LABELS, WEAK), f1_score(LABELS, WEAK >= -0.2)
    assert (found["auroc"], found["average_precision"], found["f1"]) == pytest.approx(expected)
    assert found["calibration_error"] is None


def test_verdicts_and_rows_without_one(judge):
    found = json.loads(judge("--json", label=[1, 1, 0, 0, 1, ""], said=["Yes", "no", "no", "unsure", "", "no"]).out)
    assert (found["rows"], found["skipped_rows"], found["recall"], found["precision"]) == (3, 3, 0.5, 1)
    found = json.loads(judge("--json", "--sarcastic-label", 2, label=[2, 2, 1, 1], said=[2, 2, 2, 1]).out)
    assert (found["recall"], found["accuracy"]) == (1, 0.75)


def test_several_columns_are_compared_on_the_same_rows(judge):
    flags = ["--scores-column", "strong=1.5", "--scores-column", "weak=0.25"]
    found = json.loads(judge("--json", *flags, strong=STRONG, weak=["", *WEAK[1:]]).out)
    assert [(column["rows"], column["threshold"]) for column in found["columns"]] == [(199, 1.5), (199, 0.25)]
    [comparison] = found["comparisons"]
    gain, low, _ = comparison["auroc"]["difference"]
    assert gain == pytest.approx(roc_auc_score(LABELS[1:], STRONG[1:]) - roc_auc_score(LABELS[1:], WEAK[1:]))
    assert low > 0 and comparison["auroc"]["p"] < 0.01
    assert f"{gain:+.3f} ({low:+.3f} to" in judge(*flags, strong=STRONG, weak=["", *WEAK[1:]]).out


def test_a_scored_file_is_judged_at_its_own_threshold_or_scored_afresh(run, labelled_csv):
    run("predict", labelled_csv, "-o", "scored.csv", "--model", "fast", "--threshold", 0.03)
    afresh = run("evaluate", "scored.csv", "--model", "fast", "--threshold", 0.03, "--json")
    assert "scored afresh" in afresh.err
    for column in ("sarcasm_probability", "sarcasm_flag"):
        found = json.loads(run("evaluate", "scored.csv", "--scores-column", column, "--json").out)
        assert found["confusion_matrix"] == json.loads(afresh.out)["confusion_matrix"]


@pytest.mark.parametrize(
    ("flags", "cells", "message"),
    [
        ([], [0.2, "high"], "'high' in data row 2"),
        ([], ["", ""], "No row has both"),
        (["--model", "fast"], [0.2, 0.7], "runs no model"),
        (["--scores-column", "label"], [0.2, 0.7], "not the column of labels"),
        (["--scores-column", "other"], [0.2, 0.7], "no column 'other'"),
    ],
)
def test_bad_columns(judge, flags, cells, message):
    result = judge(*flags, label=[0, 1], mine=cells)
    assert result.code == 2 and message in result.err


def test_evaluate_refuses_what_is_no_detector():
    with pytest.raises(deadpan.DeadpanError, match="not a str"):
        deadpan.evaluate("default", ["a", "b"], [0, 1])
