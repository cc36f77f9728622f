import json
import random
from pathlib import Path

import numpy as np
import pytest
import torch
from sentences import LABELS, TEXTS
from table_files import write

import deadpan
from deadpan import DeadpanError
from deadpan.corpora.corpus import TrainingData
from deadpan.corpora.labels import parse_labels
from deadpan.detector import model_of
from deadpan.features.pretrained import Pretrained
from deadpan.features.tokens import WindowMaker
from deadpan.models.networks.export import export_encoder, input_ranges
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.graphs import open_graph, run_graph
from deadpan.recipes.registry import find_recipe
from deadpan.recipes.user_data import corpus_of
from deadpan.training.network import load_pretrained
from deadpan.training.restore import restore_encoder
from deadpan.training.run import Run

SAVED_ENCODER = Path(__file__).parent / "fixtures" / "format-1" / "encoder"
UNSEEN = ["Oh great, the bus broke again.", "How do I return the bus?"]


@pytest.fixture
def settings(tiny_encoder):
    return {
        "adapt": {},
        "fine-tune": {"model": str(SAVED_ENCODER), "learning_rate": 0.005},
        "fast": {"bits": 12},
        "default": {"encoder": tiny_encoder, "learning_rate": 0.005, "epochs": 4},
    }


@pytest.mark.parametrize("recipe", ["adapt", "fine-tune", "fast", "default"])
def test_each_recipe_learns_and_its_folder_gives_the_same_answers(tmp_path, settings, recipe):
    detector = deadpan.train(TEXTS, LABELS, recipe=recipe, settings=settings[recipe])
    assert [prediction.sarcastic for prediction in detector.predict(UNSEEN)] == [True, False]
    detector.save(tmp_path / "model")
    assert deadpan.load(tmp_path / "model").predict(TEXTS) == detector.predict(TEXTS)


def test_adapting_follows_the_users_labels():
    labels = ["kettle" in text or "train" in text or "camera" in text for text in TEXTS]
    before = deadpan.evaluate(deadpan.load(), TEXTS, labels).auroc
    # These labels contradict a model that is sure of these texts, so only a weak penalty lets them overturn it.
    usual, weak = (deadpan.train(TEXTS, labels, settings={"penalty": penalty}) for penalty in (1.0, 0.05))
    assert before < deadpan.evaluate(usual, TEXTS, labels).auroc
    assert before + 0.1 < deadpan.evaluate(weak, TEXTS, labels).auroc


def test_a_few_contrary_rows_do_not_overturn_the_model():
    adapted = deadpan.train(TEXTS[::4], [1 - label for label in LABELS[::4]])
    assert deadpan.evaluate(adapted, TEXTS, LABELS).auroc > 0.7


@pytest.mark.parametrize("recipe", ["adapt", "fast"])
def test_random_labels_score_at_chance_even_with_copies_and_tags(tmp_path, settings, recipe):
    rng = random.Random(0)
    words = " ".join(TEXTS).split()
    rows = [(" ".join(rng.sample(words, 6)), rng.random() < 0.5) for _ in range(400)] * 2
    texts = [text + " #sarcasm" * label for text, label in rows]
    deadpan.train(texts, [label for _, label in rows], recipe, settings=settings[recipe]).save(tmp_path / "model")
    [scores] = json.loads((tmp_path / "model" / "deadpan.json").read_text())["development"]["labelled"].values()
    assert scores["auroc"] == pytest.approx(0.5, abs=0.13)


def test_an_interrupted_run_resumes_to_the_same_model(tmp_path, settings):
    recipe = find_recipe("default", settings["default"] | {"dropout": 0.1})
    data = TrainingData([corpus_of("rows", TEXTS, LABELS, None)])
    steps = []

    def interrupt_once(stage, done, total):
        steps.append(done)
        if len(steps) == 30:
            raise KeyboardInterrupt

    run = Run(checkpoint=tmp_path / "state", checkpoint_seconds=0, progress=interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        recipe.train(data, run)
    with pytest.raises(DeadpanError, match="other data or settings"):
        find_recipe("default", settings["default"]).train(data, run)
    resumed = recipe.train(data, run)
    assert steps[30] == 31
    assert resumed.predict(TEXTS) == recipe.train(data, Run()).predict(TEXTS)


def export_error(encoder, tokenizer, exit_layers=()):
    network = Network(encoder, exit_layers).eval()
    windows = WindowMaker(tokenizer, 64).tokenise([[text] for text in TEXTS], ["", TEXTS[0]] * 40).windows
    states = {}
    for graph in export_encoder(network, input_ranges(network, windows), 64).values():
        states = run_graph(open_graph(graph), windows, states)
    exported = np.array([states[window.first_segment][: window.sizes[0]].mean(0) for window in windows])
    with torch.no_grad():
        expected = network.vectors(windows)[-1][:, 0].numpy()
    return np.linalg.norm(exported - expected) / np.linalg.norm(expected - expected.mean(0))


@pytest.mark.parametrize("exit_layers", [(), (1,)])
def test_the_exported_encoder_agrees_with_pytorch(tiny_encoder, exit_layers):
    assert export_error(*load_pretrained(Pretrained(tiny_encoder, None), 0.0), exit_layers) < 0.1


def test_the_outsized_channels_of_a_trained_encoder_survive_export():
    scorer = model_of(deadpan.load()).scorer
    assert export_error(restore_encoder(scorer, scorer.runtime, 0.0), scorer.files["tokenizer.json"].decode()) < 0.1


def test_an_exported_encoder_is_restored_for_training():
    scorer = model_of(deadpan.load(SAVED_ENCODER)).scorer
    network = Network(restore_encoder(scorer, scorer.runtime, 0.0)).eval()
    network.heads[-1].start_from(scorer.runtime.head)
    tokenised, cues = scorer.runtime._read(TEXTS, [""] * 80)
    with torch.no_grad():
        restored = network(tokenised.windows, torch.from_numpy(cues[:, None]))[-1, :, 0, 0].numpy()
    expected = scorer.logits(TEXTS, [""] * 80)
    assert np.abs(restored - expected).max() < 0.1 * expected.std()


def test_labels_as_people_spell_them():
    sarcastic = [1, 1.0, "1", "1,0", True, np.True_, np.int64(1), "TRUE", " Yes ", "y", "Sarcastic", "SARCASM"]
    plain = [0, 0.0, "0.0", False, "false", "No", "not", "NOT_SARCASM", "not sarcastic", "non-sarcastic", "sincere"]
    assert parse_labels([*sarcastic, *plain, None, " ", float("nan")]) == [True] * 12 + [False] * 11 + [None] * 3


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        (TEXTS, [*LABELS[:-2], "maybe", -1], "Unknown labels: 'maybe', '-1', first in data row 79"),
        (TEXTS, [1] * 80, "only one class"),
        (TEXTS, [1, 1] + [0] * 78, "Too few rows"),
        (TEXTS[35:45], LABELS[35:45], "Too few rows"),
        (TEXTS[39:41] * 40, [1, 0] * 40, "Too few rows"),
        ([], [], "Too few rows"),
        (TEXTS, LABELS[1:], "80 texts but 79 labels"),
    ],
)
def test_unusable_labels_are_named(texts, labels, message):
    with pytest.raises(DeadpanError, match=message):
        deadpan.train(texts, labels)


def test_the_train_command(run, labelled_csv, tiny_encoder):
    flags = ["--recipe", "default", "--set", f"encoder={tiny_encoder}", "--set", "epochs=1", "--base-rate", 0.2]
    result = run("train", labelled_csv, "-o", "models/mine", *flags)
    assert result.code == 0 and "AUROC" in result.out
    assert [path.name for path in Path("models").iterdir()] == ["mine"]
    assert json.loads(run("check", UNSEEN[0], "--model", "models/mine", "--json").out)["base_rate"] == 0.2
    assert "  Before  AUROC" in run("train", labelled_csv, "-o", "again", "--model", "models/mine").out


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--recipe", "nope"], "adapt, fine-tune, fast, default, best, hysard"),
        (["--set", "penalti=1"], "no setting 'penalti'"),
        (["--set", "penalty=-1"], "penalty"),
        (["--set", "penalty"], "NAME=VALUE"),
        (["--model", "fast"], "no encoder"),
        (["--label-column", "text"], "Unknown labels"),
        (["--config", "missing.toml"], "missing.toml"),
        (["--config", "labelled.csv"], "not valid"),
        (["-o", "."], "would lose"),
    ],
)
def test_bad_training_requests_exit_2(run, labelled_csv, flags, message):
    result = run("train", labelled_csv, "-o", "model", *flags)
    assert result.code == 2 and message in result.err and not Path("model").exists()


def test_a_missing_extra_names_its_command(run, labelled_csv, monkeypatch):
    monkeypatch.setattr("deadpan.errors.find_spec", lambda name: None)
    assert 'pip install ".[train]"' in run("train", labelled_csv, "-o", "model", "--recipe", "default").err


def test_the_evaluate_command(run, tmp_path):
    labels = ["yes" if label else "No" for label in LABELS]
    path = write(
        tmp_path / "in.xlsx", [["Tweet", "Sarcastic"], *zip(TEXTS, labels, strict=True), ["no label"], ["", "yes"]]
    )
    flags = [prediction.sarcastic for prediction in deadpan.load("fast").predict(TEXTS)]
    scores = json.loads(run("evaluate", path, "--model", "fast", "--json").out)
    assert (scores["rows"], scores["sarcastic_rows"], scores["skipped_rows"]) == (80, 40, 2)
    assert scores["confusion_matrix"]["true_positives"] == sum(flags[:40])
    assert scores["confusion_matrix"]["false_positives"] == sum(flags[40:])
    assert f"{scores['auroc']:.3f}" in run("evaluate", path, "--model", "fast").out


def test_adapting_says_whether_it_helped(run, tmp_path, labelled_csv):
    assert "no better" in run("train", labelled_csv, "-o", "same").out  # which the default model ranks already
    rows = [["text", "label"], *([text, "kettle" in text or "train" in text or "camera" in text] for text in TEXTS)]
    assert "ranks these rows better" in run("train", write(tmp_path / "own.csv", rows), "-o", "own").out


def test_the_threshold_for_a_precision_reaches_it(run, tmp_path):
    labels = [label if row % 7 else 1 - label for row, label in enumerate(LABELS)]
    path = write(tmp_path / "in.csv", [["text", "label"], *zip(TEXTS, labels, strict=True)])
    point = json.loads(run("evaluate", path, "--min-precision", 0.8, "--json").out)["at_min_precision"]
    scores = json.loads(run("evaluate", path, "--threshold", point["threshold"], "--json").out)
    assert scores["precision"] == point["precision"] >= 0.8 and scores["recall"] == point["recall"] > 0.5
    assert f"--threshold {point['threshold']:g}." in run("evaluate", path, "--min-precision", 0.8).out
    write(path, [["text", "label"], ["The same.", 0], ["The same.", 1]])
    assert "No threshold reaches" in run("evaluate", path, "--min-precision", 0.8).out
    assert run("evaluate", path, "--min-precision", 80).code == 2


def test_evaluation_warns_of_tags_and_refuses_one_class(run, tmp_path):
    rows = [["text", "label"], ["Fine.", 0], ["Lovely. #sarcasm", 1]]
    assert "#sarcasm stands in 1 text" in run("evaluate", write(tmp_path / "in.csv", rows)).err
    result = run("evaluate", write(tmp_path / "in.csv", rows[:2]))
    assert result.code == 2 and "one class" in result.err
