import json
import os
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from table_files import read, write

import deadpan
from deadpan.tables import workbook_writer
from deadpan.text import MAX_CHARACTERS

FAST = ("--model", "fast")
ROWS = [["id", "Review"], ["0042", "Oh great, another delay."], ["NA", "  "], ["=1+1", "The parcel came today."]]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX terminals, signals or permissions")


def command(*arguments):
    return [sys.executable, "-m", "deadpan", *arguments]


@pytest.mark.parametrize("kind", ["csv", "tsv", "csv.gz", "jsonl", "json", "parquet", "xlsx"])
def test_every_row_gets_what_the_api_gives(run, tmp_path, kind):
    result = run("predict", write(tmp_path / f"in.{kind}", ROWS), "-o", f"out.{kind}", *FAST)
    expected = [[p.probability, p.sarcastic] for p in deadpan.load("fast").predict([text for _, text in ROWS[1:]])]
    if "sv" in kind:
        expected = [["" if value is None else str(value).lower() for value in pair] for pair in expected]
    added = [["sarcasm_probability", "sarcasm_flag"], *expected]
    assert read(tmp_path / f"out.{kind}") == [row + more for row, more in zip(ROWS, added, strict=True)]
    assert (result.code, result.out) == (0, "")
    assert "'Review'" in result.err and "Scored 2 of 3 rows" in result.err and "1 blank text" in result.err


def test_the_record_and_summary_state_the_settings(run, tmp_path):
    result = run("predict", write(tmp_path / "in.csv", ROWS), "-o", "out.csv", "--threshold", 0.7, "--base-rate", 0.3)
    record = json.loads(Path("out.csv.deadpan.json").read_text())
    assert (record["model"], record["threshold"], record["base_rate"], record["rows"]) == ("default", 0.7, 0.3, 3)
    assert "threshold 0.7, base rate 0.3" in result.err


def test_columns_are_joined_and_context_is_used(run, tmp_path):
    path = write(
        tmp_path / "in.jsonl", [["title", "body", "thread"], ["Wow", "So fast.", ["Hello", "It took a month"]]]
    )
    result = run("predict", path, "--text-column", "TITLE", "--text-column", "body", "--context-column", "thread")
    assert (
        json.loads(result.out)["sarcasm_probability"] == deadpan.detect("Wow So fast.", "It took a month").probability
    )


def test_a_text_past_the_limit_is_kept_and_counted(run, tmp_path):
    texts = ["word " * 20_000, "x" * (MAX_CHARACTERS + 1)]
    result = run("predict", write(tmp_path / "in.csv", [["text"], *zip(texts)]), *FAST)
    assert [(row["text"], bool(row["sarcasm_flag"])) for row in result.rows] == [(texts[0], True), (texts[1], False)]
    assert "1 text too long" in result.err


@pytest.mark.parametrize("kind", ["csv", "json", "parquet", "xlsx"])
def test_a_header_alone_gives_an_empty_table(run, tmp_path, kind):
    result = run("predict", write(tmp_path / "in.csv", ROWS[:1]), "-o", f"out.{kind}", *FAST)
    assert result.code == 0 and "Scored 0 of 0" in result.err and Path(f"out.{kind}").stat().st_size


def test_scoring_twice_needs_a_prefix(run, tmp_path):
    run("predict", write(tmp_path / "in.csv", ROWS), "-o", "once.csv", *FAST)
    refused = run("predict", "once.csv", *FAST)
    assert refused.code == 2 and "--prefix" in refused.err
    row = run("predict", "once.csv", "--prefix", "new_", *FAST).rows[0]
    assert row["new_sarcasm_probability"] == row["sarcasm_probability"]


def test_formulas_stay_text(run, tmp_path):
    cells = ["=1+1", "+a", "-2+3", "@x", "\t=1", " =1", "-5", "a=b"]
    path = write(tmp_path / "in.csv", [["=h", "text"], *([cell, "x"] for cell in cells)])
    assert [row["=h"] for row in run("predict", path, *FAST).rows] == cells
    escaped = [row["'=h"] for row in run("predict", path, "--escape-formulas", *FAST).rows]
    assert escaped == [f"'{cell}" for cell in cells[:6]] + cells[6:]
    run("predict", path, "-o", "out.xlsx", *FAST)
    assert {cell.data_type for cell in openpyxl.load_workbook("out.xlsx").active["A"]} == {"s"}


@pytest.mark.parametrize(
    ("last_line", "target", "message"),
    [
        (b"1,a,b", "out.csv", "Line 5,002"),
        (b"1,caf\xe9", "out.parquet", "--encoding"),
        (b"1," + b"x" * 32_768, "out.xlsx", "32,767"),
        (b'1,"a\nb"', "out.txt", "line break"),
    ],
    ids=["fields", "encoding", "cell", "lines"],
)
def test_a_late_failure_changes_no_file(run, tmp_path, last_line, target, message):
    Path("in.csv").write_bytes(b"id,text\n" + b"1,a fine day for it\n" * 5000 + last_line)
    Path(target).write_text("earlier")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run("predict", "in.csv", "-o", target, *FAST)
    assert result.code == 2 and message in result.err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_rows_past_a_sheet_are_refused(run, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook_writer, "MAX_ROWS", 3)
    result = run("predict", write(tmp_path / "in.csv", ROWS), "-o", "out.xlsx", *FAST)
    assert result.code == 2 and ".parquet" in result.err and not Path("out.xlsx").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.csv"], "doesn't exist"),
        (["in.csv", "-o", "./in.csv"], "replace the input"),
        (["in.csv", "-o", "no/out.csv"], "folder no doesn't exist"),
        (["in.csv", "-o", "out.doc"], "--output-format"),
        (["in.csv", "--text-column", "nope"], "'id', 'Review'"),
        (["in.csv", "--context-column", "nope"], "--context-column"),
        (["in.csv", "--encoding", "zlib"], "--encoding"),
        (["in.csv", "--separator", "ab"], "--separator"),
        (["in.csv", "--threshold", "nan"], "threshold"),
        (["in.csv", "--base-rate", "5"], "0.05"),
        (["in.csv", "--threads", "0"], "threads"),
        (["in.csv", "--model", "nope"], "no model 'nope'"),
        (["columns.json"], "one text in each row"),
    ],
)
def test_bad_input_exits_2_with_its_cause(run, tmp_path, arguments, message):
    write(tmp_path / "in.csv", ROWS)
    Path("columns.json").write_text('{"text": {"0": "a", "1": "b"}}')
    result = run("predict", *FAST, *arguments)
    assert result.code == 2 and message in result.err
    assert read(tmp_path / "in.csv") == ROWS


@pytest.mark.parametrize(("kind", "flags"), [("csv", []), ("jsonl", []), ("parquet", ["--input-format", "parquet"])])
def test_pipes(run, tmp_path, kind, flags):
    path = write(tmp_path / f"in.{kind}", ROWS)
    piped = subprocess.run(
        command("predict", "-", *flags, *FAST), input=path.read_bytes(), capture_output=True, check=True
    )
    assert piped.stdout.decode() == run("predict", path, *FAST).out


@posix_only
def test_a_closed_pipe_ends_quietly(tmp_path):
    path = write(tmp_path / "in.csv", [["text"], *[["a line of text"]] * 50_000])
    with subprocess.Popen(command("predict", path, *FAST), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b"Text from column 'text'.\n"


@posix_only
def test_a_terminated_run_leaves_nothing(tmp_path):
    with subprocess.Popen(command("predict", "-", "-o", tmp_path / "out.csv", *FAST), stdin=subprocess.PIPE) as process:
        process.stdin.write(b"text\n" + b"a line of text\n" * 100_000)  # more than a pipe holds, so it is under way
        assert list(tmp_path.iterdir())
        process.terminate()
        assert process.wait() == 143
    assert not list(tmp_path.iterdir())


@posix_only
def test_an_earlier_output_keeps_its_permissions(run, tmp_path):
    Path("out.csv").touch(0o600)
    run("predict", write(tmp_path / "in.csv", ROWS), "-o", "out.csv", *FAST)
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600 and len(read(tmp_path / "out.csv")) == 4


def on_a_terminal(*arguments):
    import pty

    ours, theirs = pty.openpty()
    with subprocess.Popen(command(*arguments), stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # how Linux reports that the other end has closed
            pass
    os.close(ours)
    return shown


@posix_only
def test_a_terminal_gets_progress_and_no_control_codes_from_the_file(tmp_path):
    path = write(tmp_path / "in.csv", [["text"], ["\x1b]0;title\x07"]])
    shown = on_a_terminal("predict", path, *FAST)
    assert b"\x1b" not in shown and rb"\u001b]0;title" in shown
    assert b"100%" in on_a_terminal("predict", path, "-o", tmp_path / "out.csv", *FAST)


def test_prediction_is_light_and_offline(tmp_path):
    script = """
import sys
def refuse(event, arguments):
    if event.startswith("socket."):
        raise RuntimeError(event)
sys.addaudithook(refuse)
from deadpan.cli import _app
for model in ("default", "fast"):
    _app([])(["predict", "in.xlsx", "-o", "out.csv", "--model", model], standalone_mode=False)
print(sorted({"torch", "transformers", "spacy", "sklearn", "scipy"} & set(sys.modules)))
"""
    write(tmp_path / "in.xlsx", ROWS)
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).strip() == "[]"


def test_check(run):
    text, context = "Oh good, another outage.", "The site is down."
    expected = deadpan.detect(text, context)
    answer = json.loads(run("check", text, "--context", context, "--json").out)
    assert (answer["probability"], answer["sarcastic"]) == (expected.probability, expected.sarcastic)
    assert run("check", text, "--threshold", 1).out.startswith("Not sarcastic (probability 0.")
    assert "so this one is flagged" in run("check", text, "--threshold", 0).out
    assert json.loads(run("check", " ", "--json").out)["probability"] is None
    assert run("check", " ").code == 2
