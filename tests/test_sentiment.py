import pytest
from sentences import PLAIN, SARCASM, TEXTS
from table_files import write
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import deadpan
from deadpan.features import sentiment
from deadpan.insight.sentiment import intended_sentiment

VADER = SentimentIntensityAnalyzer()


def test_literal_sentiment_is_vaders_compound_score():
    texts = [*TEXTS, "Not GOOD, but so cheap!!! 😍", " ".join(TEXTS[20:60]), "ok " + "the box came " * 300 + "sad"]
    assert list(map(sentiment.literal_sentiment, texts)) == [VADER.polarity_scores(t)["compound"] for t in texts]


@pytest.mark.parametrize("unit", ["good ", "😍", "a 😍 b", " ", "x"])
def test_vader_reads_a_bounded_number_of_words_at_once(unit):
    pieces = list(sentiment._pieces(unit * 5000))
    assert "".join(pieces) == unit * 5000
    assert max(len(piece.replace("😍", " a b c d ").split()) for piece in pieces) <= 400


@pytest.mark.parametrize(
    ("literal", "probability", "intended"),
    [(0.8, 0.1, 0.8), (0.8, 0.2, -0.4), (0.8, 1, -0.8), (0, 1, -0.3), (-0.6, 1, -0.6), (-0.6, 0.1, -0.6)],
)
def test_sarcasm_turns_praise_to_blame_and_not_the_reverse(literal, probability, intended):
    assert intended_sentiment(literal, probability, 0.2) == intended


def test_literal_sentiment_reads_the_normalised_text():
    curly, straight, handle = deadpan.load("fast").predict(
        ["I don’t like this phone.", "I don't like this phone.", "@united my bag is in Ohio"], sentiment=True
    )
    assert curly.literal_sentiment == straight.literal_sentiment < 0 == handle.literal_sentiment


def test_the_api_gives_sentiment_on_request():
    sarcastic, plain, blank = deadpan.load().predict([SARCASM, PLAIN, None], sentiment=True)
    assert sarcastic.intended_sentiment < 0 < sarcastic.literal_sentiment
    assert plain.intended_sentiment > 0 and plain.literal_sentiment > 0
    assert blank.literal_sentiment is deadpan.detect(PLAIN).literal_sentiment is None
    with pytest.raises(deadpan.DeadpanError, match="from -1 to 1"):
        deadpan.load().predict([PLAIN], sentiment=[5])


def test_a_users_own_scores_are_rescaled(run, tmp_path):
    rows = [["text", "Score"], [SARCASM, "5"], [PLAIN, "1,5"], [PLAIN, "N/A"], ["", "3"]]
    flags = ["--sentiment-column", "score", "--sentiment-range", 1, 5, "--model", "fast"]
    scored = run("predict", write(tmp_path / "in.csv", rows), *flags)
    assert [row["literal_sentiment"] for row in scored.rows] == ["1.0", "-0.75", "", ""]
    assert float(scored.rows[0]["intended_sentiment"]) <= -0.5 and scored.rows[1]["intended_sentiment"] == "-0.75"


@pytest.mark.parametrize(
    ("cell", "scale", "message"),
    [
        ("0.5", [], "go together"),
        ("7", ["--sentiment-range", -1, 1], "7 in data row 1, outside -1 to 1"),
        ("GOOD", ["--sentiment-range", 0, 1], "'GOOD' in data row 1"),
        ("1,000", ["--sentiment-range", 0, 5000], "not a number"),
        ("1", ["--sentiment-range", 1, 1], "two different"),
    ],
)
def test_unusable_scores_are_named(run, tmp_path, cell, scale, message):
    path = write(tmp_path / "in.csv", [["text", "score"], [PLAIN, cell]])
    result = run("predict", path, "--sentiment-column", "score", *scale)
    assert result.code == 2 and message in result.err
