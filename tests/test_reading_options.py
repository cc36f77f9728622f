"""The flags that say how to read a table, and the errors that point to them."""

import pickle

import pytest
from sentences import LABELS, PLAIN, TEXTS
from table_files import load, write

from deadpan import DeadpanError

READING_FLAGS = [
    *["--text-column", "--input-format", "--encoding", "--separator", "--sheet"],
    *["--header-row", "--no-header", "--literal-quotes", "--records"],
]
FAST = ("--model", "fast")


@pytest.mark.parametrize("command", ["predict", "report", "sample", "train", "evaluate", "audit", "bench"])
def test_every_command_that_reads_a_table_takes_every_reading_flag(run, command):
    shown = run(command, "--help").out.split()
    assert set(READING_FLAGS) <= set(shown)
    assert ("--sarcastic-label" in shown) == (command not in ("predict", "sample"))


@pytest.mark.parametrize(
    ("name", "content", "option"),
    [
        ("in.csv", b"text\ncaf\xe9\n", "encoding"),
        ("in.csv", b'id,text\n1,"never closed\n', "literal_quotes"),
        ("in.csv", b"id,text\n1,a\n2,b\n3,c,d\n", "separator"),
        ("in.dat", b"text\na\n", "input_format"),
    ],
)
def test_an_error_carries_the_option_that_mends_it(tmp_path, name, content, option):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DeadpanError) as raised:
        load(tmp_path / name)
    assert pickle.loads(pickle.dumps(raised.value)).option == option
    assert f"--{option.replace('_', '-')}" in str(raised.value)


@pytest.mark.parametrize(("sarcastic", "sincere"), [("1", "-1"), ("LABEL_1", "LABEL_0"), ("0", "1")])
def test_any_two_labels_can_be_used(run, tmp_path, labelled_csv, sarcastic, sincere):
    labels = [sarcastic if label else sincere for label in LABELS]
    path = write(tmp_path / "own.csv", [["text", "label"], *zip(TEXTS, labels, strict=True)])
    result = run("evaluate", path, "--sarcastic-label", sarcastic, "--json", *FAST)
    assert result.code == 0 and result.out == run("evaluate", labelled_csv, "--json", *FAST).out
    assert "either that or one other value" in run("evaluate", path, "--sarcastic-label", "typo", *FAST).err


def test_a_sentiment_column_may_hold_words(run, tmp_path):
    words = ["Positive", "NEUTRAL", " negative", "somewhat negative", ""]
    path = write(tmp_path / "in.csv", [["text", "mood"], *([PLAIN, word] for word in words)])
    rows = run("predict", path, "--sentiment-column", "mood", *FAST).rows
    assert [row["literal_sentiment"] for row in rows] == ["1.0", "0.0", "-1.0", "-0.5", ""]


@pytest.mark.parametrize(
    ("value", "message"), [("angry", "not positive, neutral or negative"), (4, "--sentiment-range")]
)
def test_other_sentiments_are_refused(run, tmp_path, value, message):
    path = write(tmp_path / "in.csv", [["text", "mood"], [PLAIN, value]])
    result = run("predict", path, "--sentiment-column", "mood", *FAST)
    assert result.code == 2 and message in result.err
