import tomllib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from msgspec import structs
from sentences import LABELS, TEXTS

import deadpan
from deadpan import DeadpanError
from deadpan.corpora.corpus import TrainingData
from deadpan.detector import model_of
from deadpan.features.tokens import segment_numbers
from deadpan.models.networks import unpack_weights
from deadpan.models.scorer import Scorer
from deadpan.recipes.registry import RECIPES, find_recipe
from deadpan.recipes.user_data import corpus_of
from deadpan.training import tuning
from deadpan.training.run import Run
from deadpan.training.stages import Samples, Stage
from deadpan.training.teacher import Teacher

CORPUS = corpus_of("rows", TEXTS, LABELS, None)
STAGES = [{"rows": 300, "learning_rate": 0.01}, {"rows": 100, "learning_rate": 0.005}]


@pytest.fixture(scope="module")
def settings(tiny_roberta):
    return {"encoder": tiny_roberta, "rank": 4, "stages": STAGES}


@pytest.fixture(scope="module")
def teacher(settings):
    return deadpan.train(TEXTS, LABELS, "best", settings=settings)


def test_it_learns_and_its_small_folder_serves_predict(run, tmp_path, labelled_csv, teacher):
    assert deadpan.evaluate(teacher, TEXTS, LABELS).auroc > 0.9
    teacher.save("model")
    assert {path.stem for path in Path("model").iterdir()} == {"adapter", "head", "deadpan", "README"}
    rows = run("predict", labelled_csv, "--model", "model").rows
    alone = [teacher.predict([text])[0].probability for text in TEXTS[::9]]
    assert [float(row["sarcasm_probability"]) for row in rows[::9]] == pytest.approx(alone, abs=1e-4)
    assert 0 <= teacher.predict(["😀" * 390], ["é" * 2000])[0].probability <= 1


def test_it_reads_context_and_case(teacher):
    plain, replying, lowered = teacher.predict([TEXTS[0], TEXTS[0], TEXTS[0].lower()], [None, TEXTS[50], None])
    assert len({plain.probability, replying.probability, lowered.probability}) == 3


def test_the_merged_adapter_agrees_with_the_network_that_trained(settings, monkeypatch):
    networks, train = [], tuning.train
    monkeypatch.setattr(tuning, "train", lambda network, *rest: (networks.append(network), train(network, *rest)))
    scorer = model_of(deadpan.train(TEXTS, LABELS, "best", settings=settings | {"stages": STAGES[:1]})).scorer
    contexts = ["", TEXTS[0]] * 40
    texts = [f"{text} It was Monday." if row % 3 else text for row, text in enumerate(TEXTS)]
    tokenised, cues = scorer.runtime._read(texts, contexts)
    network = networks[0].cpu().float()
    with torch.no_grad():
        expected = [
            network([window], torch.from_numpy(cues[None, segment_numbers([window])]))[-1, 0, :, 0].max().item()
            for window in tokenised.windows
        ]
    assert scorer.logits(texts, contexts) == pytest.approx(expected, abs=0.02)


def test_stages_run_apart_end_as_stages_run_together(tmp_path, settings, teacher):
    first = deadpan.train(TEXTS, LABELS, "best", settings=settings | {"stages": STAGES[:1]})
    first.save(tmp_path / "first")
    more = settings | {"model": str(tmp_path / "first")}
    steps = []
    data = TrainingData([CORPUS])
    continued = find_recipe("best", more).train(data, Run(progress=lambda stage, done, total: steps.append(done)))
    assert steps.count(1) == 1
    assert model_of(continued).scorer.files == model_of(teacher).scorer.files != model_of(first).scorer.files
    for labels, change in [(LABELS, {"seed": 1}), (LABELS, {"stages": STAGES[::-1]}), (LABELS[::-1], {})]:
        with pytest.raises(DeadpanError, match="first stages of this run"):
            deadpan.train(TEXTS, labels, "best", settings=more | change)


def test_a_stage_leaves_its_frozen_layers_as_they_were(settings):
    def adapter(*stages):
        model = deadpan.train(TEXTS, LABELS, "best", settings=settings | {"stages": [STAGES[1], *stages]})
        return unpack_weights(model_of(model).scorer.files["adapter.safetensors"])

    before, after = adapter(), adapter(STAGES[1] | {"frozen_layers": 1})
    unchanged = {name for name in before if torch.equal(before[name], after[name])}
    assert unchanged == {name for name in before if ".layer.0." in name} != set(before)


def test_its_int8_copy_teaches_nearly_the_same(tmp_path, teacher):
    teacher.save(tmp_path / "model")
    texts, contexts = [*TEXTS[:40], *map(str.upper, TEXTS[40:])], ["", TEXTS[0]] * 40
    exact, rough = (
        np.array([max(score.sentence_logits) for score in own.scores(texts, contexts, Run())])
        for own in (Teacher(str(tmp_path / "model"), None, int8) for int8 in (False, True))
    )
    assert 0 < abs(rough - exact).mean() < 0.03 * exact.std()
    with pytest.raises(DeadpanError, match="recipe best, which 'fast' isn't"):
        Teacher("fast", None, int8=True)


def test_a_model_in_int8_scores_nearly_the_same_after_saving_and_whatever_is_beside_it(tmp_path, settings):
    deadpan.train(TEXTS, LABELS, "best", settings=settings | {"int8": True}).save(tmp_path / "int8")
    scorer, contexts = model_of(deadpan.load(tmp_path / "int8")).scorer, [""] * len(TEXTS)
    floats = Scorer(
        structs.replace(scorer.architecture, options=scorer.architecture.options | {"int8": False}), scorer.files
    )
    exact, rough = floats.logits(TEXTS, contexts), scorer.logits(TEXTS, contexts)
    assert 0 < abs(rough - exact).mean() < 0.03 * exact.std()
    assert [scorer.logits([text], [""])[0] for text in TEXTS[:5]] == pytest.approx(rough[:5], abs=1e-4)
    (tmp_path / "int8" / "ranges.safetensors").unlink()
    with pytest.raises(DeadpanError, match=r"ranges\.safetensors"):
        deadpan.load(tmp_path / "int8")


def test_a_stage_learns_its_share_from_a_teacher_and_credits_it(tmp_path, settings):
    contrary = replace(CORPUS, name="contrary", labels=~CORPUS.labels)
    find_recipe("fast", {}).train(TrainingData([contrary]), Run()).save(tmp_path / "contrary")
    gaps = []
    for share in (0.0, 1.0):
        stage = STAGES[0] | {"teacher": str(tmp_path / "contrary"), "teacher_share": share}
        student = deadpan.train(TEXTS, LABELS, "best", settings=settings | {"stages": [stage]})
        logits = model_of(student).scorer.logits(TEXTS, [""] * len(TEXTS))
        gaps.append(logits[CORPUS.labels].mean() - logits[~CORPUS.labels].mean())
    assert gaps[0] > 0 > gaps[1]
    assert [corpus.name for corpus in model_of(student).manifest.data] == ["given rows", "contrary"]


def test_a_run_interrupted_in_its_second_stage_resumes_to_the_same_model(tmp_path, settings, teacher):
    steps = []

    def interrupt_once(stage, done, total):
        steps.append(done)
        if done == 5 and steps.count(5) == 2:
            raise KeyboardInterrupt

    recipe, data = find_recipe("best", settings), TrainingData([CORPUS])
    run = Run(checkpoint=tmp_path / "state", checkpoint_seconds=0, progress=interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        recipe.train(data, run)
    interrupted = len(steps)
    assert model_of(recipe.train(data, run)).scorer.files == model_of(teacher).scorer.files
    assert steps[interrupted] == 6


def test_a_teacher_can_be_adapted_but_not_fine_tuned(tmp_path, teacher):
    teacher.save(tmp_path / "model")
    labels = ["kettle" in text or "train" in text or "camera" in text for text in TEXTS]
    adapted = deadpan.train(TEXTS, labels, settings={"model": str(tmp_path / "model"), "penalty": 0.01})
    assert deadpan.evaluate(adapted, TEXTS, labels).auroc > deadpan.evaluate(teacher, TEXTS, labels).auroc + 0.1
    with pytest.raises(DeadpanError, match="Use adapt"):
        deadpan.train(TEXTS, labels, "fine-tune", settings={"model": str(tmp_path / "model")})


def test_each_corpus_gets_its_share_and_no_row_returns_early():
    corpora = [CORPUS.take(range(64)), replace(CORPUS.take(range(64, 80)), name="small", weight=2.0)]
    stages = [Stage(40), Stage(30, weights={"small": 0}), Stage(20, weights={"rows": 0})]
    samples = Samples(corpora, stages, balance=0.5, seed=0)
    first, [second], [third] = map(samples.of_stage, range(3))
    assert [len(corpus) for corpus in (*first, second, third)] == [20, 20, 30, 20]
    assert len({*first[0].texts, *second.texts}) == 50
    assert set(Counter(first[1].texts + third.texts).values()) == {2, 3}
    assert [len(corpus) for corpus in samples.distinct()] == [50, 16]
    assert [c.texts for c in Samples(corpora, stages[:1], 0.5, 0).of_stage(0)] == [c.texts for c in first]


@pytest.mark.parametrize(
    ("stages", "message"),
    [
        ([{"weights": {"row": 1}}], "weight for 'row'"),
        ([{"weights": {"given rows": 0}}], "no rows"),
        ([{"row": 100}], "unknown field `row`"),
        ([{"frozen_layers": 99}], "frozen_layers must be below"),
        ([], "length >= 1"),
    ],
)
def test_a_wrong_stage_is_named(settings, stages, message):
    with pytest.raises(DeadpanError, match=message):
        deadpan.train(TEXTS, LABELS, "best", settings=settings | {"stages": stages})


@pytest.mark.parametrize("name", RECIPES)
def test_listed_settings_can_be_pasted_into_a_configuration(run, name):
    assert find_recipe(name, tomllib.loads(run("recipes", name).out)) == find_recipe(name, {})
