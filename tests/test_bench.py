import json
from pathlib import Path

import numpy as np
import pytest
from sentences import LABELS, TEXTS
from sklearn.metrics import f1_score
from table_files import write

from deadpan.bench.plan import Plan
from deadpan.recipes.config import read_toml
from deadpan.recipes.registry import RECIPES, Recipe, find_recipe
from deadpan.stats.bootstrap import interval, p_value, resampled

ROWS = list(zip(TEXTS, LABELS, strict=True))


@pytest.fixture
def isarcasm(tmp_path):
    """Made-up rows in that corpus's layout. Two test texts are among the training rows too."""
    (folder := tmp_path / "corpora" / "isarcasm").mkdir(parents=True)
    test = [(f"{text} #sarcasm" if label else text, label) for text, label in ROWS[::4]]
    write(folder / "train.En.csv", [["tweet", "sarcastic"], *(r for n, r in enumerate(ROWS) if n % 4 or n < 8)])
    write(folder / "task_A_En_test.csv", [["text", "sarcastic"], *test])
    write(folder / "task_B_En_test.csv", [["text", "sarcasm", "irony"], *([t, n, int("Wow" in t)] for t, n in test)])


def results():
    return json.loads(Path("out/results.json").read_text())


def test_recipes_by_corpora_and_resuming(run, isarcasm, labelled_csv, monkeypatch):
    fit, seen = Recipe.fit, []
    monkeypatch.setattr(Recipe, "fit", lambda recipe, data, run: seen.append(data) or fit(recipe, data, run))
    command = ["bench", "-o", "out", "--recipe", "fast", "--recipe", "adapt", "--corpus", "isarcasm"]
    assert run(*command).code == 0
    fast, _ = results()["runs"]
    assert (fast["rows"], fast["copies_dropped"], fast["tests"]["isarcasm"]["rows"]) == (60, 2, 20)
    assert not set(TEXTS[::4]) & {text for data in seen for text in data.train[0].texts} and not seen[0].development
    assert fast["tests"]["isarcasm"]["kinds"]["irony"] == {"rows": 2, "found": 2} and fast["model_bytes"] > 0
    assert [(pair["system"], pair["against"]) for pair in results()["comparisons"]] == [("fast", "adapt")]
    assert run("check", TEXTS[0], "--model", Path("out", fast["model"])).out.startswith("Sarcastic")

    assert run(*command, "--corpus", labelled_csv).code == 0 and len(seen) == 4 and results()["runs"][0] == fast
    assert "other data or settings" in run(*command, "--set", "seed=1").err


def test_training_on_one_corpus_and_testing_on_another(run, isarcasm, tmp_path):
    flipped = write(tmp_path / "flipped.csv", [["text", "label"], *([f"{text} Hm", 1 - label] for text, label in ROWS)])
    run("bench", "-o", "out", "--recipe", "fast", "--corpus", "isarcasm", "--corpus", flipped, "--cross", "--rows", 40)
    assert [[test["auroc"] for test in own["tests"].values()] for own in results()["runs"]] == [[1, 0], [1, 0]]
    assert "reduced" in Path("out/report.html").read_text("utf-8")


def test_the_page_has_the_papers_plots(run, isarcasm, paper_settings, browser, tmp_path):
    systems = [
        f'[[system]]\nrecipe = "{name}"\ncorpora = ["isarcasm"]\n[system.settings]\n'
        + "".join(f"{key} = {json.dumps(value)}\n" for key, value in paper_settings[name].items())
        for name in ("hysard", "bilstm", "fuzzy")
    ]
    Path("plan.toml").write_text("".join(systems))
    assert run("bench", "-o", "out", "--config", "plan.toml").code == 0
    browser.open((tmp_path / "out" / "report.html").as_uri(), 360)
    browser.execute_script("document.querySelectorAll('details').forEach((details) => details.open = true)")
    plots = ["Importance of each group", "Accuracy of each branch", "Loss", "Recall by kind", "hysard against bilstm"]
    assert all(plot in browser.find("main").text for plot in plots)
    assert not browser.scrolls_sideways() and browser.errors() == []


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "Give --recipe and --corpus"),
        (["--corpus", "nope"], "neither a file nor"),
        (["--corpus", "isarcasm", "--corpus", "ghosh"], "deadpan data ghosh"),
        (["--corpus", "isarcasm", "--recipe", "fast"], "more than once"),
        (["--corpus", "isarcasm", "--recipe", "adapt", "--set", "bits=9"], "no setting 'bits'"),
    ],
)
def test_a_bad_plan_stops_before_any_training(run, isarcasm, flags, message):
    result = run("bench", "-o", "out", "--recipe", "fast", *flags)
    assert result.code == 2 and message in result.err and not Path("out").exists()


@pytest.mark.parametrize("name", ["claims", "claims-full"])
def test_the_committed_plans_cover_every_paper(name):
    plan = read_toml(Path(__file__).parents[1] / "configs" / f"{name}.toml", Plan)
    plan.check()
    recipes = {find_recipe(system.recipe, system.settings).name for system in plan.system}
    assert recipes == {recipe for recipe, entry in RECIPES.items() if entry.source != "Deadpan"}


def test_intervals_and_the_paired_test():
    rng = np.random.default_rng(0)
    labels = rng.random(400) < 0.3
    right = rng.random(400) < 0.8
    weaker, stronger = (resampled(labels, 1.0 * (labels == own), 0.5) for own in (right, right | (np.arange(400) < 60)))
    accuracy, low, high = interval(weaker["accuracy"])
    assert high - low == pytest.approx(2 * 1.96 * (accuracy * (1 - accuracy) / 400) ** 0.5, rel=0.1)
    assert weaker["weighted_f1"][0] == pytest.approx(f1_score(labels, labels == right, average="weighted"))
    # The intervals overlap, but on the same rows one system is never worse.
    assert interval(stronger["accuracy"])[1] < high and p_value(stronger["accuracy"] - weaker["accuracy"]) < 0.01
    assert p_value(weaker["f1"] - weaker["f1"]) == 1
