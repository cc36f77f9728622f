import json
import random
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from sentences import PLAIN, SARCASM, TEXTS
from table_files import write

import deadpan
from deadpan.detector import model_of
from deadpan.insight.cues import named_cues
from deadpan.insight.explanations import TextToExplain, explanations
from deadpan.models.manifest import Calibration
from deadpan.models.model import Model
from deadpan.text.normalise import normalise
from deadpan.text.sentences import split_sentences


@pytest.fixture(scope="module", params=["default", "fast"])
def detector(request):
    return deadpan.load(request.param)


def explain_with_known_model(text, context="", asked=None):
    """The model gives 2 for "lovely", 1 for "again" and 1 for any context."""

    def logits(passages, contexts):
        if asked is not None:
            asked.extend(passages)
        pairs = zip(passages, contexts, strict=True)
        return np.array([2.0 * ("lovely" in p.lower()) + ("again" in p) + bool(c) for p, c in pairs])

    model = model_of(deadpan.load(Path(__file__).parent / "fixtures" / "format-1" / "linear"))
    model.scorer.runtime = SimpleNamespace(logits=logits)
    known = Model(replace(model.manifest, calibration=Calibration(1.0, 0.0, 0.5)), model.scorer)
    [explanation] = explanations(known, [TextToExplain(text, normalise(text).text, context, None)])
    return explanation, [(text[start:end], weight) for start, end, weight in explanation.spans]


def test_spans_point_into_the_original_text():
    _, words = explain_with_known_model("@ann  Fish &amp; chips 🙄 cold again , how ＬＯＶＥＬＹ https://a.example/x")
    assert words == [("again ,", 1), ("ＬＯＶＥＬＹ", 2)]


@pytest.mark.parametrize("words", [3, 20, 21, 45, 79])
def test_one_word_is_found_among_many_at_a_bounded_cost(words):
    asked = []
    text = " ".join(["word"] * (words // 2) + ["lovely"] + ["word"] * ((words - 1) // 2))
    assert explain_with_known_model(text, asked=asked)[1] == [("lovely", 2)]
    assert len(set(asked)) <= 21


def test_a_long_text_gives_its_most_sarcastic_sentence():
    text = f"{PLAIN}\n" * 30 + "How lovely. " + f"{PLAIN}\n" * 30
    explanation, words = explain_with_known_model(text)
    assert words == [("lovely.", 2)]
    assert explanation.passage == "How lovely."


@pytest.mark.parametrize(
    ("text", "context", "cues"),
    [
        ("How wonderful", "The flight was a horrible disaster", ["positive wording, negative context"]),
        ("I love being ignored", "", ["positive and negative wording together"]),
        ("Oh, SO quick!!", "", ["opening interjection", "words in capitals", "exclamation", "repeated punctuation"]),
        ('Sooo "new"... 🙄', "", ["ellipsis", "drawn-out word", "quotation marks", "emoji"]),
        ("Is the office in Ohio?", "It is terrible", []),
    ],
)
def test_named_cues(text, context, cues):
    assert named_cues([text], [context]) == [cues]


def test_a_context_that_raises_the_score_is_named():
    assert "more sarcastic in its context" in explain_with_known_model("A text", "a context")[0].cues
    assert explain_with_known_model("A text")[0].cues == ()


def test_a_tag_is_highlighted(detector):
    text = "Fish &amp; chips today /s"
    [prediction] = detector.predict([text], explain=True)
    strongest = max(prediction.spans, key=lambda span: span.weight)
    assert text[strongest.start : strongest.end] == "/s" and prediction.cues[0] == "marked as sarcasm by its writer"


PIECES = [
    "great",
    " ",
    "  ",
    "\n",
    "&amp;",
    "@ann",
    "#sarcasm",
    "/s",
    "´",
    "¨",
    "…",
    "🙄",
    '"',
    " ,",
    "\ud800",
    "x" * 390,
]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map("".join).filter(str.strip))
def test_spans_are_ordered_and_within_any_text(detector, text):
    [explained], [plain] = detector.predict([text], explain=True), detector.predict([text])
    assert explained.probability == plain.probability and explained.passage in text
    assert all(0 <= start < end <= len(text) and weight > 0 for start, end, weight in explained.spans)
    assert all(one.end <= other.start for one, other in pairwise(explained.spans))
    assert all(0 <= start < end <= len(text) and 0 <= p <= 1 for start, end, p in explained.sentences)


def test_sentences_point_into_the_original_text():
    text = "@ann  Dr. Lee was late &amp; rude.\n\nHow lovely! 🙄 Never again…"
    explanation, _ = explain_with_known_model(text)
    found = {text[start:end]: probability for start, end, probability in explanation.sentences}
    expected = {"Dr. Lee was late &amp; rude.": 0.5, "How lovely!": 0.881, "🙄 Never again…": 0.731}
    assert found == pytest.approx(expected, abs=0.001)


def test_deleting_highlights_beats_deleting_random_words(detector):
    rng = random.Random(0)
    texts = [f"{text} It came from the shop in town." for text in TEXTS[:40]]
    predictions = detector.predict(texts, explain=True)
    without_key, without_random = [], []
    for text, prediction in zip(texts, predictions, strict=True):
        gone = {position for start, end, _ in prediction.spans for position in range(start, end)}
        without_key.append("".join(character for position, character in enumerate(text) if position not in gone))
        words = text.split()
        kept = sorted(rng.sample(range(len(words)), len(without_key[-1].split())))
        without_random.append(" ".join(words[index] for index in kept))
    before, key, other = (
        np.mean([p.probability for p in detector.predict(version)]) for version in (texts, without_key, without_random)
    )
    assert before - key > 2 * abs(before - other)


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_files_explain_flagged_rows_unless_all_are_asked_for(run, tmp_path, kind):
    path = write(tmp_path / f"in.{kind}", [["id", "text"], [1, f"={SARCASM}"], [2, PLAIN], [3, ""]])
    rows = run("predict", path, "--explain").rows
    assert [row["sarcasm_passage"] in split_sentences(SARCASM) for row in rows] == [True, False, False]
    assert rows[1]["sarcasm_passage"] == "" and "key words: " in rows[0]["sarcasm_cues"]
    everywhere = [row["sarcasm_passage"] for row in run("predict", path, "--explain-all").rows]
    assert everywhere == [rows[0]["sarcasm_passage"], PLAIN, ""]
    assert run("predict", path, "--explain", "--sentiment", "-o", f"out.{kind}").code == 0


def test_check_explains_and_keeps_control_codes_as_text(run):
    shown = run("check", f"{SARCASM} \x1b[2J", "--sentiment").out
    assert "Key words: " in shown and "opening interjection" in shown and "intended -" in shown and "\x1b" not in shown
    answer = json.loads(run("check", PLAIN, "--json", "--explain").out)
    assert answer["passage"] == PLAIN and "spans" not in json.loads(run("check", PLAIN, "--json").out)
