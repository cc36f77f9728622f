"""Encoders that score each sentence, learn sentiment, and let plain text leave early."""

import math
import shutil
from dataclasses import replace

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentences import LABELS, TEXTS

import deadpan
from deadpan import DeadpanError
from deadpan.corpora.corpus import Annotation, TrainingData
from deadpan.detector import model_of
from deadpan.models.checksum import model_checksum
from deadpan.models.runtimes import encoder
from deadpan.models.scorer import Scorer
from deadpan.recipes.registry import find_recipe
from deadpan.recipes.user_data import corpus_of
from deadpan.stats.metrics import auroc
from deadpan.text.sentences import sentence_spans, split_sentences
from deadpan.training.examples import examples_of
from deadpan.training.losses import _sentence_targets
from deadpan.training.mining import without_easy
from deadpan.training.run import Run

JIBES, PLAIN = TEXTS[:40], TEXTS[40:]
LIKED = ["kettle" in text or "train" in text or "camera" in text for text in TEXTS]
MIXED = [f"{PLAIN[row]} {TEXTS[2 * row]} {PLAIN[-row]}" for row in range(40)]


@pytest.fixture(scope="module")
def cascade(tiny_encoder):
    """It learns that writers like three of the products, whatever their sarcasm."""
    corpus = corpus_of("rows", TEXTS, LABELS, None)
    annotations = [Annotation(label, 1.0 if liked else -1.0) for label, liked in zip(LABELS, LIKED, strict=True)]
    corpus = replace(corpus, annotations=annotations)
    among_others = [
        (
            f"{PLAIN[row % 40]} {text}",
            own._replace(spans=((len(PLAIN[row % 40]) + 1, 400),) * label),
        )
        for row, (text, label, own) in enumerate(zip(TEXTS, LABELS, annotations, strict=True))
    ]
    settings = {"encoder": tiny_encoder, "learning_rate": 0.005, "epochs": 16}
    recipe = find_recipe("default", settings | {"exits": [{"layer": 1, "sarcasm_below": -1.0}]})
    return recipe.train(TrainingData([corpus.with_rows(among_others)], [corpus]), Run())


def with_exits(detector, exits, threads=None):
    scorer = model_of(detector).scorer
    options = scorer.architecture.options | {"exits": exits}
    return Scorer(msgspec.structs.replace(scorer.architecture, options=options), scorer.files, threads)


def logits(scorer, texts):
    return scorer.logits(texts, [""] * len(texts))


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Lee came, e.g. late.", "Great!", 'He said "no."', "Why?"],
        ["Love it. 🙄"],
        ["1. It broke.", "It cost 2.50. ... !!!"],
        [""],
    ],
)
def test_sentences_are_cut_where_a_reader_would(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@given(st.text('ab1 .!?"🙄', max_size=30))
def test_sentences_cover_any_passage(passage):
    assert " ".join(passage[start:end] for start, end in sentence_spans(passage)) == passage


def test_a_marked_sentence_makes_the_others_sincere():
    filler = "It came on time. " * 30
    rows = [
        ("It broke. How lovely. I want a refund.", Annotation(1.0, spans=((10, 21),))),
        ("It broke. Wow. How lovely.", Annotation(0.75, spans=((10, 26),))),
        ("It broke. How lovely.", Annotation(1.0)),
    ]
    empty = corpus_of("rows", TEXTS, LABELS, None).take([])
    targets, _ = _sentence_targets(examples_of([empty.with_rows(rows)]), [3, 3, 2])
    np.testing.assert_array_equal(targets, [0, 1, 0, 0, math.nan, math.nan, math.nan, math.nan])
    long = empty.with_rows([(filler + "How lovely.", Annotation(1.0, spans=((len(filler), len(filler) + 11),)))])
    assert examples_of([long]).targets.tolist() == [0, 1]


def test_the_sarcastic_sentence_is_found_and_gives_the_text_its_score(cascade):
    predictions = cascade.predict(MIXED, explain=True)
    assert np.mean([p.passage.startswith(TEXTS[2 * row]) for row, p in enumerate(predictions[:20])]) >= 0.9
    assert np.mean([p.sarcastic == (row < 20) for row, p in enumerate(predictions)]) >= 0.9
    assert all(p.probability == max(sentence.probability for sentence in p.sentences) for p in predictions)


def right_signs(detector):
    logits = model_of(detector).scorer.outputs(TEXTS, [""] * len(TEXTS), sentiment=True).sentiment_logits
    return np.mean((logits > 0) == np.array(LIKED))


def test_sentiment_is_learned_and_survives_adapting_and_fine_tuning(cascade, tmp_path):
    assert right_signs(cascade) >= 0.9
    cascade.save(tmp_path / "model")
    for recipe in ("adapt", "fine-tune"):
        assert right_signs(deadpan.train(TEXTS, LABELS, recipe, settings={"model": str(tmp_path / "model")})) >= 0.9


def test_averaging_with_the_parent_keeps_what_training_would_undo(cascade, tmp_path):
    cascade.save(tmp_path / "model")
    parent = str(tmp_path / "model")
    exits = [{"layer": 1, "sarcasm_below": 99}]  # so that the early exit alone answers
    settings = {"model": parent, "learning_rate": 0.005, "epochs": 16, "exits": exits}

    def agreement(**more):
        tuned = deadpan.train(TEXTS, [1 - label for label in LABELS], "fine-tune", settings=settings | more)
        return [auroc(np.array(LABELS, bool), logits(with_exits(tuned, own), TEXTS)) for own in ([], exits)]

    assert max(agreement()) < 0.2
    assert min(agreement(averaged_with={parent: 0.95})) > 0.8
    with pytest.raises(DeadpanError, match="less than 1"):
        agreement(averaged_with={parent: 1.0})
    with pytest.raises(DeadpanError, match="same encoder"):
        agreement(averaged_with={"default": 0.5})


def test_a_tag_reverses_learned_praise(cascade):
    text = next(text for text, liked in zip(PLAIN, LIKED[40:], strict=True) if liked)
    plain, tagged = cascade.predict([text, f"{text} #sarcasm"], sentiment=True)
    assert tagged.intended_sentiment < 0 < plain.intended_sentiment


def test_a_model_that_saw_no_sentiment_keeps_the_rule(tiny_encoder):
    detector = deadpan.train(TEXTS, LABELS, "default", settings={"encoder": tiny_encoder, "epochs": 1, "threshold": 1})
    assert all(p.intended_sentiment == p.literal_sentiment for p in detector.predict(TEXTS, sentiment=True))


def test_only_undecided_texts_reach_the_later_layers(cascade, monkeypatch):
    whole = logits(with_exits(cascade, []), TEXTS)
    early = logits(with_exits(cascade, [{"layer": 1, "sarcasm_below": 99}]), TEXTS)
    later, run_graph = [], encoder.run_graph

    def recording(graph, windows, states):
        later.extend(window.row for window in windows if states)
        return run_graph(graph, windows, states)

    monkeypatch.setattr(encoder, "run_graph", recording)
    assert logits(model_of(cascade).scorer, TEXTS).tolist() == np.where(early < -1, early, whole).tolist()
    assert sorted(later) == np.flatnonzero(early >= -1).tolist() and 20 < len(later) < 60
    in_doubt = with_exits(cascade, [{"layer": 1, "sarcasm_below": 99, "sentiment_beyond": 99}])
    later.clear()
    assert logits(in_doubt, TEXTS).tolist() == early.tolist() and not later
    asked, unhurried = (
        own.outputs(TEXTS, [""] * len(TEXTS), sentiment=True) for own in (in_doubt, with_exits(cascade, []))
    )
    assert asked.logits.tolist() == early.tolist()
    assert asked.sentiment_logits.tolist() == unhurried.sentiment_logits.tolist()


def test_a_cascades_score_depends_on_nothing_but_the_text(cascade):
    texts = [*TEXTS, *MIXED, "Great. " + "x y " * 90 + "ok. Fine.", "🙄"]
    together = logits(model_of(cascade).scorer, texts)
    alone = with_exits(cascade, [{"layer": 1, "sarcasm_below": -1.0}], threads=1)
    assert [logits(alone, [text])[0] for text in texts] == pytest.approx(together, abs=1e-4)


@pytest.mark.parametrize("layers", [[2], [1, 1]])
def test_an_impossible_exit_is_named(tiny_encoder, layers):
    exits = [{"layer": layer, "sarcasm_below": 0} for layer in layers]
    with pytest.raises(DeadpanError, match="must rise and stay below 2"):
        deadpan.train(TEXTS, LABELS, "default", settings={"encoder": tiny_encoder, "exits": exits})


@pytest.mark.parametrize(("recipe", "setting"), [("adapt", "model"), ("fast", "teacher")])
def test_a_parent_or_teacher_with_another_checksum_is_refused(cascade, tmp_path, recipe, setting):
    cascade.save(tmp_path / "model")
    checksum = model_checksum(model_of(cascade).manifest)
    assert checksum in (tmp_path / "model" / "README.md").read_text("utf-8")
    deadpan.train(TEXTS, LABELS, recipe, settings={setting: f"{tmp_path / 'model'}@{checksum}"})
    with pytest.raises(DeadpanError, match=f"has the checksum {checksum}, not 000000000000"):
        deadpan.train(TEXTS, LABELS, recipe, settings={setting: f"{tmp_path / 'model'}@000000000000"})


def test_a_large_encoder_rereads_only_what_its_screen_leaves(cascade, tiny_roberta, tmp_path):
    cascade.save(tmp_path / "small")
    settings = {"encoder": tiny_roberta, "rank": 2, "stages": [{"rows": 60}]}
    alone = deadpan.train(TEXTS, LABELS, "best", settings=settings)
    screen = {"model": str(tmp_path / "small"), "sarcasm_below": 0.0, "share": 0.25}
    deadpan.train(TEXTS, LABELS, "best", settings=settings | {"screen": screen}).save(tmp_path / "both")
    shutil.rmtree(tmp_path / "small")
    small, large, both = (
        logits(model_of(own).scorer, TEXTS) for own in (cascade, alone, deadpan.load(tmp_path / "both"))
    )
    assert both == pytest.approx(np.where(small < 0, small, 0.25 * small + 0.75 * large), abs=1e-3)

    alone.save(tmp_path / "parent")
    barely = {"parent": str(tmp_path / "parent"), "seed": 1, "stages": [{"rows": 20, "learning_rate": 1e-9}]}
    child = deadpan.train(TEXTS, LABELS, "best", settings=settings | barely)
    assert logits(model_of(child).scorer, TEXTS) == pytest.approx(large, abs=1e-3)
    deadpan.train(TEXTS, LABELS, settings={"model": str(tmp_path / "both")}).save(tmp_path / "adapted")
    assert not list((tmp_path / "adapted").glob("screen-*"))


def test_mining_keeps_all_sarcasm_every_hard_row_and_some_easy_ones(cascade):
    labels = [0] * 10 + LABELS[10:]  # ten texts that look sarcastic are called sincere
    examples = without_easy(examples_of([corpus_of("rows", TEXTS, labels, None)]), model_of(cascade).scorer, 0.0, 0)
    assert examples.passages[:40] == JIBES and 40 < len(examples.passages) < 55
    assert examples.targets.tolist() == labels[: len(examples.passages)]
