import json
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch
from sentences import LABELS, TEXTS
from table_files import write
from tiny_encoder import save_tiny_encoder

import deadpan
from deadpan import DeadpanError
from deadpan.corpora.corpus import TrainingData
from deadpan.features.pretrained import pinned
from deadpan.models.networks.papers.transformer import Transformer
from deadpan.recipes.papers import frozen_states
from deadpan.recipes.papers.paper import FoldedRows
from deadpan.recipes.registry import RECIPES, find_recipe
from deadpan.recipes.user_data import corpus_of
from deadpan.stats.metrics import auroc
from deadpan.training.epochs import EpochPlan, Task, fit_epochs
from deadpan.training.loop import Schedule
from deadpan.training.run import Run

PAPERS = [name for name, entry in RECIPES.items() if entry.source != "Deadpan"]
LINEAR = ["logistic", "ridge", "sgd-svm", "linear-svc"]
CORPUS = corpus_of("rows", TEXTS, LABELS, None)


def test_all_thirteen_are_listed(run):
    listed = run("recipes").out
    assert len(PAPERS) == 13 and all(f"\n{name} " in listed for name in PAPERS)
    assert "interval = 6" in run("recipes", "gradual-unfreeze").out


@pytest.mark.parametrize("name", PAPERS)
def test_each_learns_reloads_and_serves_predict(run, tmp_path, labelled_csv, paper_settings, name):
    detector = deadpan.train(TEXTS, LABELS, name, settings=paper_settings[name])
    assert deadpan.evaluate(detector, TEXTS, LABELS).accuracy >= 0.8
    assert detector.base_rate == pytest.approx(0.5, abs=0.05) and (name in LINEAR[1:] or detector.threshold == 0.5)
    detector.save(tmp_path / "model")
    rows = run("predict", labelled_csv, "--model", "model", "--explain").rows
    alone = [detector.predict([text])[0].probability for text in TEXTS[::9]]
    assert [float(row["sarcasm_probability"]) for row in rows[::9]] == pytest.approx(alone, abs=1e-4)
    assert any("key words" in row["sarcasm_cues"] for row in rows)
    assert 0 <= detector.predict(["@ann", "é" * 2000])[0].probability <= 1


@pytest.mark.parametrize("name", PAPERS)
def test_shuffled_labels_score_at_chance(paper_settings, name):
    rng = random.Random(0)
    words = " ".join(TEXTS).split()
    rows = [(" ".join(rng.sample(words, 6)), rng.random() < 0.3) for _ in range(400)] * 2  # each has a copy
    settings = paper_settings[name] | {"folds": 2}
    settings |= {"batch_size": 64, "epochs": 5} if "batch_size" in settings else {}
    settings |= {"rows_per_pass": 64} if "rows_per_pass" in settings else {}
    data = TrainingData([corpus_of("rows", *zip(*rows, strict=True), None)])
    [(held_out, logits)] = find_recipe(name, settings).fit(data, Run(1)).held_out
    assert auroc(held_out.labels, logits) == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("name", PAPERS)
def test_no_fitted_step_sees_a_held_out_row(paper_settings, name):
    """Wild texts in some held-out rows would move any vocabulary, scale, selection or weight that saw them."""
    # Held-out rows rightly choose among epochs and grid points, so there is one of each.
    settings = paper_settings[name] | {"hysard": {"trees": [10], "leaves": [1]}, "roberta-large": {"fold_runs": 1}}.get(
        name, {}
    )
    recipe = find_recipe(name, settings | ({"epochs": 1} if "batch_size" in settings else {}))
    corpus = CORPUS.take(range(15, 80))  # unbalanced, so that SMOTE has work
    first_fold = np.flatnonzero(FoldedRows(TrainingData([corpus]), recipe.settings, recipe.settings.folds).folds == 0)
    wild = {row: f"WILD zebra great kettle!!!!!!!!!!!!!!! ....... {row}" for row in first_fold[::2]}
    changed = replace(corpus, texts=[wild.get(row, text) for row, text in enumerate(corpus.texts)])

    def logits_of_the_others(rows):
        [(held_out, logits)] = recipe.fit(TrainingData([rows]), Run(1)).held_out
        return [logits[held_out.texts.index(corpus.texts[row])] for row in first_fold[1::2]]

    assert logits_of_the_others(changed) == pytest.approx(logits_of_the_others(corpus), abs=1e-4)


@pytest.mark.parametrize("name", ["roberta-large", "gradual-unfreeze", "bilstm-features", "fuzzy"])
def test_a_run_stopped_again_and_again_ends_with_the_same_model(tmp_path, paper_settings, name):
    recipe, data = find_recipe(name, paper_settings[name]), TrainingData([CORPUS])
    steps = []

    def interrupt(stage, done, total):
        steps.extend([done] * (stage == "Training"))
        if stage == "Training" and len(steps) % 13 == 0:
            raise KeyboardInterrupt

    run, resumed = Run(1, tmp_path / "state", 0, interrupt), None
    while resumed is None:
        assert len(steps) < 1000
        try:
            resumed = recipe.fit(data, run)
        except KeyboardInterrupt:
            continue
    unbroken = recipe.fit(data, Run(1))
    assert len(steps) > 26 and resumed.scorer.files == unbroken.scorer.files and resumed.details == unbroken.details
    run.clear_checkpoints()
    assert not list(tmp_path.glob("state*"))


@pytest.mark.parametrize(
    ("name", "epochs", "open_layers"),
    [
        ("frozen-head", 3, [0, 0, 0]),
        ("unfreeze-last", 6, [0, 0, 1, 2, 3, 3]),
        ("gradual-unfreeze", 14, [0] * 6 + [1] * 6 + [2] * 2),
    ],
)
def test_which_layers_are_open_in_which_epoch(tmp_path, monkeypatch, name, epochs, open_layers):
    settings = {"encoder": save_tiny_encoder(tmp_path, layers=4), "epochs": epochs, "batch_size": 80, "patience": 99}
    step, with_gradients = torch.optim.Adam.step, []

    def watch(optimiser):
        encoder = optimiser.param_groups[1]["params"] if len(optimiser.param_groups) > 1 else []
        with_gradients.append(sorted({index // 16 for index, weight in enumerate(encoder) if weight.grad is not None}))
        step(optimiser)

    monkeypatch.setattr(torch.optim.Adam, "step", watch)
    fitted = find_recipe(name, settings).fit(TrainingData([CORPUS]), Run(1))
    assert with_gradients == [list(range(4 - count, 4)) for count in open_layers]
    assert [epoch["open_layers"] for epoch in fitted.details["curves"]] == open_layers
    saved = {
        name.split(".")[3]
        for name in safetensors.torch.load(fitted.scorer.files["weights.safetensors"])
        if "encoder" in name
    }
    assert saved == {str(layer) for layer in range(4 - open_layers[-1], 4)}


def test_patience_restarts_with_a_layer_and_the_best_weights_return():
    """Validation labels oppose the training labels, so the first epoch stays the best."""
    network = torch.nn.Sequential(torch.nn.Linear(1, 2), torch.nn.Linear(2, 2))
    labels, validation = np.array([True, False, False, True]), np.array([False, False, True, True])
    inputs, first = torch.tensor([[1.0], [-1.0], [1.0], [-1.0]]), {}

    def open_layers(epoch):
        if epoch == 1 and not first:
            first.update({name: weight.clone() for name, weight in network.state_dict().items()})
        network[0].requires_grad_(epoch >= 3)
        return int(epoch >= 3)

    task = Task(network, lambda rows: network(inputs[rows]), labels, np.ones(4), validation)
    plan = EpochPlan(50, 2, watch="loss", patience=2, plateau=2, open_layers=open_layers)
    trained = fit_epochs(
        task, plan, torch.optim.SGD(network.parameters(), 0.5, 0.1), Schedule(0, "", mixed_precision=False), Run()
    )
    assert [epoch["rate_factor"] for epoch in trained.curves] == [1, 1, 1, 1, 1]  # halved, and restored by the layer
    assert all(torch.equal(weight, first[name]) for name, weight in network.state_dict().items())


def script_validation(monkeypatch, losses):
    """Makes each epoch's validation loss the next of `losses`."""
    losses = iter(losses)
    monkeypatch.setattr("deadpan.training.epochs._validate", lambda task: ({"loss": next(losses)}, False))


@pytest.mark.parametrize(
    ("interval", "gaining_epochs", "epochs_run"),
    [(6, {0}, 12), (6, {0, 11}, 18), (6, {0, 6, 12}, 24), (2, {0, 3}, 6)],
)
def test_gradual_unfreezing_stops_when_a_layer_brings_no_gain(
    tmp_path, monkeypatch, interval, gaining_epochs, epochs_run
):
    script_validation(monkeypatch, [-epoch if epoch in gaining_epochs else 1.0 for epoch in range(50)])
    settings = {"encoder": save_tiny_encoder(tmp_path, layers=5), "batch_size": 80, "rows_per_pass": 80}
    fitted = find_recipe("gradual-unfreeze", settings | {"interval": interval}).fit(TrainingData([CORPUS]), Run(1))
    rates = [epoch["rate_factor"] for epoch in fitted.details["curves"]]
    assert len(rates) == epochs_run
    assert set(rates[::interval]) == {1}, "each layer opens at the full rate"
    assert interval != 6 or rates[-6:] == [1, 1, 0.5, 0.5, 0.25, 0.25]


@pytest.mark.parametrize("watch", ["accuracy", "f1"])
@pytest.mark.parametrize("bias", [-1, 1])
def test_patience_waits_while_the_network_predicts_one_class(watch, bias):
    """It starts out sure of one class, and needs many more epochs than its patience to name the other."""
    network = torch.nn.Linear(1, 2)
    network.load_state_dict({"weight": torch.zeros(2, 1), "bias": torch.tensor([0.0, 3.0 * bias])})
    labels, validation = np.array([True, False] * 2), np.array([False, False, True, True])
    inputs = torch.tensor([[1.0], [-1.0]] * 2)
    task = Task(network, lambda rows: network(inputs[rows]), labels, np.ones(4), validation)
    optimiser = torch.optim.SGD(network.parameters(), 0.1, 0.1)
    history = fit_epochs(task, EpochPlan(99, 2, watch=watch, patience=3), optimiser, Schedule(0, ""), Run())
    accuracies = [epoch["validation_accuracy"] for epoch in history.curves]
    assert accuracies[:10] == [0.5] * 10 and accuracies[-5:] == [0.5, 1, 1, 1, 1]
    assert network(inputs).argmax(1).tolist() == labels.tolist()


@pytest.mark.parametrize("clean", [True, False])
def test_bert_reads_the_cleaned_comment_in_training_and_prediction(monkeypatch, paper_settings, clean):
    forward, read = Transformer.forward, []
    monkeypatch.setattr(Transformer, "forward", lambda *given: read.extend(given[1]) or forward(*given))
    settings = paper_settings["bert"] | {"epochs": 1} | ({} if clean else {"clean": False})
    detector = deadpan.train(TEXTS, LABELS, "bert", settings=settings)
    assert all(text.replace(" ", "").isalnum() and text.islower() for text in read if text) == clean
    detector.predict(["Oh, the kettle broke again!"])
    assert read[-1] == ("oh kettle break" if clean else "Oh, the kettle broke again!")


@pytest.mark.parametrize("encoder", ["tiny_encoder", "tiny_roberta"])
@pytest.mark.parametrize("context", [False, True])
@pytest.mark.parametrize("most_bytes", [10**9, 60_000, 0])
def test_cached_frozen_states_give_the_whole_networks_logits(request, monkeypatch, encoder, context, most_bytes):
    monkeypatch.setattr(frozen_states, "_MOST_BYTES", most_bytes)
    corpus = corpus_of("rows", TEXTS, LABELS, TEXTS[::-1])
    rows = FoldedRows(TrainingData([corpus]), find_recipe("frozen-head", {}).settings, 2)
    network = Transformer(pinned(request.getfixturevalue(encoder), None), "unfreeze-last", 0.0, 64, context).eval()
    cache, numbers = frozen_states.FrozenStates(network, rows, Run()), np.arange(len(TEXTS))
    for count in (0, 1, 2):
        network.open_layers(count)
        assert torch.allclose(cache.logits(numbers), network(rows.passages, rows.contexts), atol=1e-5)


def test_frozen_layers_do_not_run_again_in_later_epochs(tiny_encoder, monkeypatch):
    encode, encoded = Transformer.frozen_states, []
    monkeypatch.setattr(Transformer, "frozen_states", lambda *given: encoded.extend(given[1]) or encode(*given))
    settings = {"encoder": tiny_encoder, "head_epochs": 0, "layers": 1, "epochs": 3}
    fitted = find_recipe("unfreeze-last", settings).fit(TrainingData([CORPUS]), Run(1))
    assert len(fitted.details["curves"]) == 3 and sorted(encoded) == sorted(CORPUS.texts)


def test_metadata_is_opt_in(run, tmp_path, labelled_csv, paper_settings):
    rows = [[f"Text number {row}.", row % 2, 100 * (row % 2), 0, "A_b", "News"] for row in range(60)]
    path = write(tmp_path / "in.csv", [["comment", "label", "ups", "downs", "author", "subreddit"], *rows])
    for name in ("ridge", "bilstm-features"):
        flags = ["--recipe", name, "--set", "metadata=true"] + ["--set", "learning_rate=0.02"] * (name != "ridge")
        assert "AUROC 1.000" in run("train", path, "-o", name, *flags).out
        assert len(json.loads(Path(name, "deadpan.json").read_text())["architecture"]["feature_names"]) >= 14
        assert "votes and authors" in run("check", "Fine.", "--model", name).err
    assert "AUROC 1.000" not in run("train", path, "-o", "plain", "--recipe", "ridge").out
    assert "no column 'ups'" in run("train", labelled_csv, "-o", "none", *flags).err


def test_fuzzy_rules_are_editable_and_traced(tmp_path, paper_settings):
    deadpan.train(TEXTS, LABELS, "fuzzy", settings=paper_settings["fuzzy"] | {"ramp": 0}).save(tmp_path / "model")
    [prediction] = deadpan.load(tmp_path / "model").predict(TEXTS[:1], explain=True)
    [rule] = [cue for cue in prediction.cues if cue.startswith("rule ")]
    assert prediction.sarcastic and rule.endswith("→ high (1.00)")
    manifest = json.loads((tmp_path / "model" / "deadpan.json").read_text("utf-8"))
    grades = " ".join(part.split()[-1] for part in rule.partition(" →")[0].split(", "))
    manifest["architecture"]["options"]["controller"]["rules"][grades] = "low"
    (tmp_path / "model" / "deadpan.json").write_text(json.dumps(manifest))
    assert not deadpan.load(tmp_path / "model").predict(TEXTS[:1])[0].sarcastic


def test_missing_parts_name_the_command_that_fetches_them(monkeypatch, tmp_path):
    def missing(*arguments, **options):
        raise OSError("not found")

    monkeypatch.setattr("spacy.load", missing)
    monkeypatch.setattr("transformers.AutoConfig.from_pretrained", missing)
    for name, command in [
        ("ridge", "spacy download en_core_web_sm"),
        ("bert", "hf download google-bert/"),
        ("fuzzy", "glove.6B.zip"),
    ]:
        with pytest.raises(DeadpanError, match=command):
            deadpan.train(TEXTS, LABELS, name)


@pytest.mark.parametrize(
    ("recipe", "setting", "message"),
    [
        ("hysard", "tres=[5]", "no setting 'tres'"),
        ("hysard", "groups=[R]", "takes TOML"),
        ("hysard", 'groups=["X"]', "groups"),
        ("fuzzy", 'rules={"low low" = "high"}', "'low low' is unknown"),
        ("fuzzy", "cutoffs=[0.7, 0.4]", "must rise"),
        ("ridge", "folds=50", "Too few rows"),
    ],
)
def test_wrong_settings_are_refused(run, labelled_csv, recipe, setting, message):
    result = run("train", labelled_csv, "-o", "model", "--recipe", recipe, "--set", setting)
    assert result.code == 2 and message in result.err
