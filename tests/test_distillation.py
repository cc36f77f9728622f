import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sentences import LABELS, TEXTS
from table_files import write

import deadpan
from deadpan.corpora.corpus import TrainingData
from deadpan.detector import model_of
from deadpan.models.scorer import Scorer
from deadpan.recipes.shipped.distil import Settings, training_set
from deadpan.recipes.user_data import corpus_of
from deadpan.stats.metrics import auroc
from deadpan.training.run import Run
from deadpan.training.teacher import Teacher

TEACHER = str(Path(__file__).parent / "fixtures" / "format-1" / "linear")
CORPUS = corpus_of("rows", TEXTS, LABELS, None)
NO_CONTEXTS = [""] * len(TEXTS)


@pytest.fixture
def asked(monkeypatch):
    """The texts that any model has scored."""
    texts, outputs = [], Scorer.passage_outputs
    monkeypatch.setattr(
        Scorer,
        "passage_outputs",
        lambda self, own, *rest, **flags: texts.extend(own) or outputs(self, own, *rest, **flags),
    )
    return texts


def test_targets_blend_labels_with_the_teacher_at_each_corpuss_own_base_rate():
    labelled, unlabelled = CORPUS.take([*range(10), *range(40, 70)]), CORPUS.take(range(70, 80))
    data = TrainingData([labelled], unlabelled=[unlabelled])
    targets = training_set(data, Settings(teacher=TEACHER, teacher_share=0.6), Run()).examples.targets

    def taught(corpus, base_rate):
        return np.array([p.probability for p in deadpan.load(TEACHER, base_rate=base_rate).predict(corpus.texts)])

    assert targets[:40] == pytest.approx(0.6 * taught(labelled, 0.25) + 0.4 * labelled.labels, abs=0.002)
    assert targets[40:] == pytest.approx(taught(unlabelled, 0.5), abs=0.002)
    assert training_set(data, Settings(), Run()).examples.targets.tolist() == labelled.labels.tolist()


def test_a_teacher_reads_only_the_corpora_that_it_is_given(asked):
    own, replayed = CORPUS.take(range(0, 80, 2)), replace(CORPUS.take(range(1, 80, 2)), name="replayed")
    data = TrainingData([own, replayed], unlabelled=[replace(own, name="unlabelled")])
    examples = training_set(data, Settings(teacher=TEACHER, taught=("replayed",)), Run()).examples
    assert sorted(asked) == sorted(replayed.texts) and examples.targets[:40].tolist() == own.labels.tolist()
    assert len(examples.targets) == 80 and all(0 < target < 1 for target in examples.targets[40:])
    with pytest.raises(deadpan.DeadpanError, match="taught names 'other'"):
        training_set(data, Settings(teacher=TEACHER, taught=("other",)), Run())


@pytest.mark.parametrize("recipe", ["fast", "default"])
def test_a_student_follows_its_teacher_where_the_labels_say_nothing(tiny_encoder, recipe):
    settings = {"bits": 12} if recipe == "fast" else {"encoder": tiny_encoder, "learning_rate": 0.005}
    settings |= {"teacher": TEACHER, "teacher_share": 1}
    student = deadpan.train(TEXTS, [row % 2 for row in range(80)], recipe, settings=settings)
    assert auroc(CORPUS.labels, model_of(student).scorer.logits(CORPUS.texts, NO_CONTEXTS)) > 0.9


def test_scores_are_kept_by_hash_and_only_new_texts_are_asked(tmp_path, asked):
    path = tmp_path / "scores.safetensors"
    first = Teacher(TEACHER, path).scores(TEXTS[:50], NO_CONTEXTS[:50], Run())
    again = Teacher(TEACHER, path).scores([*TEXTS, TEXTS[0]], [*NO_CONTEXTS, "A context."], Run())
    assert sorted(asked) == sorted([*TEXTS, TEXTS[0]]) and again[:50] == first
    assert b"kettle" not in path.read_bytes() and path.stat().st_size < 300 + 10 * len(again)


def test_scoring_resumes_after_an_interruption(tmp_path, asked, monkeypatch):
    def interrupt(stage, done, total):
        raise KeyboardInterrupt

    monkeypatch.setattr("deadpan.training.teacher._CHUNK_PASSAGES", 30)
    with pytest.raises(KeyboardInterrupt):
        Teacher(TEACHER, tmp_path / "scores").scores(TEXTS, NO_CONTEXTS, Run(checkpoint_seconds=0, progress=interrupt))
    Teacher(TEACHER, tmp_path / "scores").scores(TEXTS, NO_CONTEXTS, Run())
    assert sorted(asked) == sorted(TEXTS)


def test_a_file_that_is_not_this_teachers_is_refused_and_kept(run, labelled_csv):
    Teacher("fast", Path("other")).scores(TEXTS, NO_CONTEXTS, Run())
    for name, teacher, message in [
        ("other", TEACHER, "another teacher's"),
        (labelled_csv.name, TEACHER, "not a file of a teacher's scores"),
        ("other", "", "needs a teacher"),
    ]:
        before = Path(name).read_bytes()
        flags = ["--recipe", "fast", "--set", f"teacher={teacher}", "--set", f"teacher_scores={name}"]
        result = run("train", labelled_csv, "-o", "model", *flags)
        assert result.code == 2 and message in result.err and Path(name).read_bytes() == before


def test_unlabelled_rows_repeat_no_other_and_are_credited_with_the_teachers_data(run, tmp_path, labelled_csv):
    write(tmp_path / "more.csv", [["text"], *([text] for text in [*TEXTS, "A new one.", "Kept for a test."])])
    write(tmp_path / "test.csv", [["text"], ["kept for a test"]])
    Path("config.toml").write_text('recipe = "fast"\nmixture = "mix.toml"\n[settings]\nbits = 12\nteacher = "fast"')
    Path("mix.toml").write_text(
        'exclude = ["test.csv"]\n[[train]]\nname = "own"\nfile = "labelled.csv"\nlabel = "label"\nholdout = 0.25\n'
        '[[unlabelled]]\nname = "more"\nfile = "more.csv"\ncredit = "A shop"'
    )
    assert run("train", ".", "--config", "config.toml", "-o", "model").code == 0
    manifest = json.loads(Path("model/deadpan.json").read_text())
    own, more, *inherited = manifest["data"]
    assert (own["name"], more["rows"], more["credit"]) == ("own", 1, "A shop")
    assert "isarcasm" in [corpus["name"] for corpus in inherited] and "not cleared" in manifest["notes"]


def test_a_larger_sample_holds_a_smaller_one_and_other_corpora_stay_whole():
    data = TrainingData([CORPUS, corpus_of("other", TEXTS, LABELS, None)])
    small, large = (training_set(data, Settings(most_rows={"rows": rows}), Run()).data.train for rows in (20, 50))
    assert list(map(len, [*small, *large])) == [20, 80, 50, 80]
    assert set(small[0].texts) < set(large[0].texts) and small[0].has_both_classes
    with pytest.raises(deadpan.DeadpanError, match="names 'rowz'"):
        training_set(data, Settings(most_rows={"rowz": 20}), Run())


def test_the_sincere_offset_is_for_corpora_with_no_sarcasm_alone():
    mixed, sincere, sarcastic = CORPUS.take([0, 40, 41, 42]), CORPUS.take([50]), CORPUS.take([1])
    training = training_set(TrainingData([mixed, sincere, sarcastic]), Settings(sincere_offset=-2.0), Run())
    assert training.examples.offsets == pytest.approx([-np.log(3)] * 4 + [-2, 0])
