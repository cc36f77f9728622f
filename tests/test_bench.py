import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from sentences import LABELS, TEXTS
from sklearn.metrics import f1_score
from table_files import write

from deadpan.bench.plan import BenchPlan
from deadpan.corpora.overlap import hash_sample, overlap, text_hashes
from deadpan.recipes.config import read_toml
from deadpan.recipes.registry import RECIPES, Recipe, find_recipe
from deadpan.stats.bootstrap import interval, p_value, resampled

FIXTURES = Path(__file__).parent / "fixtures"
ROWS = list(zip(TEXTS, LABELS, strict=True))


@pytest.fixture
def isarcasm(tmp_path):
    """Made-up rows in that corpus's layout. Two test texts are among the training rows too."""
    (folder := tmp_path / "corpora" / "isarcasm").mkdir(parents=True)
    test = [(f"{text} #sarcasm" if label else text, label) for text, label in ROWS[::4]]
    write(folder / "train.En.csv", [["tweet", "sarcastic"], *(r for n, r in enumerate(ROWS) if n % 4 or n < 8)])
    write(folder / "task_A_En_test.csv", [["text", "sarcastic"], *test])
    write(folder / "task_B_En_test.csv", [["text", "sarcasm", "irony"], *([t, n, int("Wow" in t)] for t, n in test)])


@pytest.fixture(autouse=True)
def few_resamples_for_commands(request, monkeypatch):
    if "run" in request.fixturenames:
        monkeypatch.setattr("deadpan.stats.bootstrap.RESAMPLES", 50)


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


def test_finished_models_are_tested_on_the_recipes_rows(run, isarcasm, labelled_csv):
    command = ["bench", "-o", "out", "--model", "fast", "--corpus", labelled_csv]
    assert run(*command).code == 0
    [alone] = results()["runs"]
    expected = json.loads(run("evaluate", labelled_csv, "--model", "fast", "--json").out)
    assert alone["tests"][str(labelled_csv)]["confusion_matrix"] == expected["confusion_matrix"] and not alone["rows"]
    assert "Testing" not in run(*command).err

    assert run(*command, "--recipe", "fast").code == 0
    assert [own["tests"][str(labelled_csv)]["rows"] for own in results()["runs"]] == [16, 16]
    assert [(pair["system"], pair["against"]) for pair in results()["comparisons"]] == [("fast", "model fast")]


def test_a_customer_test_set_needs_no_training_file(run, labelled_csv):
    Path("corpora/customer/test").mkdir(parents=True)
    shutil.copy(labelled_csv, "corpora/customer/test/reviews.csv")
    assert run("bench", "-o", "out", "--model", "fast", "--corpus", "customer-reviews").code == 0
    assert results()["runs"][0]["tests"]["customer-reviews"]["rows"] == 80


def test_a_model_whose_ancestor_saw_the_test_rows_is_marked(run, labelled_csv):
    run("train", labelled_csv, "-o", "parent")
    renamed = write(Path("renamed.csv"), [["text", "label"], *ROWS[:70]])
    unseen = write(Path("unseen.csv"), [["text", "label"], *([f"{text} Hm", label] for text, label in ROWS)])
    systems = ["--model", "parent", "--recipe", "adapt", "--set", "model=parent"]
    result = run("bench", "-o", "out", *systems, "--corpus", renamed, "--corpus", unseen)
    marks = [own["tests"][own["corpus"]]["contamination"] for own in results()["runs"]]
    evidence = "It or an ancestor trained on 'labelled.csv', which holds about 100% of these texts."
    assert marks == [evidence, "", evidence, ""] and f"* adapt on renamed.csv: {evidence}" in result.out
    assert [pair["contaminated"] for pair in results()["comparisons"]] == [True, False]
    assert "may have seen the test" in Path("out/report.html").read_text("utf-8")


def test_a_model_without_hashes_is_marked_by_the_names_of_its_corpora(run, isarcasm):
    shutil.copytree(FIXTURES / "format-1" / "linear", "old")
    manifest = json.loads(Path("old/deadpan.json").read_text())
    manifest["data"][0]["name"] = "isarcasm"
    Path("old/deadpan.json").write_text(json.dumps(manifest))
    run("bench", "-o", "out", "--model", "old", "--corpus", "corpora/isarcasm/train.En.csv", "--corpus", "isarcasm")
    training_file, official_test = (own["tests"][own["corpus"]]["contamination"] for own in results()["runs"])
    assert "trained on 'isarcasm'" in training_file and official_test == ""


def test_a_sample_of_hashes_measures_the_overlap_with_a_large_corpus():
    keys = [f"a text that is long enough, number {number}" for number in range(12_000)]
    checked, shared = overlap(hash_sample(keys[:10_000]), text_hashes(keys[9000:]))
    assert 200 < checked < 400 and shared / checked == pytest.approx(1 / 3, abs=0.08)


def test_trials_of_format_1_are_reused(run, labelled_csv, monkeypatch):
    shutil.copytree(FIXTURES / "bench-1", "out")
    monkeypatch.setattr(Recipe, "fit", None)
    command = ["bench", "-o", "out", "--config", "out/plan.toml"]
    assert run(*command).code == 0
    found = [(own["recipe"], own["rows"], own["tests"]["labelled.csv"]["auroc"]) for own in results()["runs"]]
    assert found == [("adapt", 64, 1), ("fast", 64, 1), ("ridge", 64, 1)]
    assert results()["runs"][1]["seconds"] == pytest.approx(0.06461739)
    other_seed = run("bench", "-o", "out", "--recipe", "adapt", "--corpus", "labelled.csv", "--set", "seed=1")
    write(labelled_csv, [["text", "label"], *ROWS[1:]])
    assert "other data or settings" in other_seed.err and "other data or settings" in run(*command).err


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
        (["--corpus", "isarcasm", "--model", "nope"], "no model 'nope'"),
        (["--corpus", "customer-tweets"], "customer/train.csv is missing"),
        (["--corpus", "isarcasm", "--recipe", "fast"], "more than once"),
        (["--corpus", "isarcasm", "--recipe", "adapt", "--set", "bits=9"], "no setting 'bits'"),
    ],
)
def test_a_bad_plan_stops_before_any_training(run, isarcasm, flags, message):
    result = run("bench", "-o", "out", "--recipe", "fast", *flags)
    assert result.code == 2 and message in result.err and not Path("out").exists()


@pytest.mark.parametrize("name", ["claims", "claims-full"])
def test_the_committed_plans_cover_every_paper(name):
    plan = read_toml(Path(__file__).parents[1] / "configs" / f"{name}.toml", BenchPlan)
    plan.check()
    recipes = {find_recipe(system.recipe, system.settings).name for system in plan.system if system.recipe}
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
