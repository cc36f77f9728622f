import json
import tracemalloc
from pathlib import Path

import pytest
from chat_server import Reply, by_opening_word, completion, verdict
from sentences import TEXTS
from table_files import read, write

from deadpan.llm.endpoint import Endpoint
from deadpan.scoring.record import read_record
from deadpan.scoring.request import SecondOpinionRequest
from deadpan.scoring.second_opinion import with_second_opinion
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import Batch, Extended

PREDICT = ["predict", "in.csv", "--model", "fast", "--threshold", 0]


@pytest.fixture(autouse=True)
def source(tmp_path, monkeypatch):
    monkeypatch.setattr("deadpan.tables.table.BATCH_ROWS", 16)
    write(tmp_path / "in.csv", [["id", "text"], ["0", ""], *([str(n), text] for n, text in enumerate(TEXTS, 1))])


def test_the_top_share_of_the_whole_file_is_reread(run, chat_server):
    first = run(*PREDICT).rows
    top = [row["text"] for row in sorted(first[1:], key=lambda row: -float(row["sarcasm_probability"]))[:8]]
    special = {top[0]: verdict("sarcastic"), top[1]: verdict("unsure"), top[2]: completion(None, refusal="No.")}
    chat_server.answer = lambda request: special.get(request.text, verdict("sincere"))
    result = run(*PREDICT, "-o", "out.jsonl", "--second-opinion", 0.1, *chat_server.flags)
    rows = [json.loads(line) for line in Path("out.jsonl").read_text("utf-8").splitlines()]
    outcomes = {row["text"]: (row["sarcasm_second_opinion"], row["sarcasm_flag"]) for row in rows}
    expected = [("sarcastic", True), ("unsure", True), ("no answer: refused", True), *[("sincere", False)] * 5]
    assert [outcomes.pop(text) for text in top] == expected and sorted(chat_server.texts) == sorted(top)
    assert outcomes.pop("") == (None, None) and set(outcomes.values()) == {(None, True)}
    assert [row["sarcasm_probability"] for row in rows[1:]] == [float(row["sarcasm_probability"]) for row in first[1:]]
    record = read_record("out.jsonl")
    assert (record.flagged, record.second_opinion.first_flagged, record.second_opinion.model) == (75, 80, "mock")
    assert "Sending 8 texts" in result.err and "flagged 75" in result.err and "5 sincere" in result.err


def test_tied_scores_do_not_widen_the_share(run, chat_server):
    write(Path("in.csv"), [["text"], *[[TEXTS[0]]] * 100])
    rows = run(*PREDICT, "--threshold", 1, "--second-opinion", 0.07, *chat_server.flags).rows
    assert [row["sarcasm_flag"].lower() for row in rows] == ["true"] * 7 + ["false"] * 93
    assert len(chat_server.requests) == 1


def test_parquet_and_an_empty_file(run, chat_server):
    run(*PREDICT, "-o", "first.parquet", "--prefix", "old_")
    flags = ["--model", "fast", "--second-opinion", 1, *chat_server.flags]
    assert run("predict", "first.parquet", "-o", "out.parquet", *flags).code == 0
    assert [row[-1] for row in read(Path("out.parquet"))[2:]] == ["sarcastic"] * 40 + ["sincere"] * 40
    Path("empty.csv").write_text("id,text\n")
    assert run("predict", "empty.csv", *flags).out.strip().endswith("sarcasm_flag,sarcasm_second_opinion")


def test_a_failed_server_costs_neither_scores_nor_answers(run, chat_server):
    chat_server.answer = lambda request: by_opening_word(request) if len(chat_server.requests) < 6 else Reply({}, 401)
    command = [*PREDICT, "-o", "out.csv", "--resume", "--second-opinion", 0.1, *chat_server.flags]
    assert run(*command, "--llm-concurrency", 1).code == 2 and not Path("out.csv").exists()
    chat_server.answer = by_opening_word
    result = run(*command)
    assert "Kept the scores of 81 rows" in result.err and "Sending 3 texts" in result.err
    assert "Sending" not in run(*command).err and "Sending 8 texts" in run(*command, "--second-opinion", 0.2).err


def test_memory_does_not_grow_with_the_rows(run, chat_server):
    run(*PREDICT, "-o", "out.csv", "--second-opinion", 0.01, *chat_server.flags)
    request = SecondOpinionRequest(0.001, Endpoint(chat_server.url, "mock"))

    def peak(count):
        batches = (
            Extended(Batch([[f"{row} {'x' * 5000}"] for row in range(100)]), [[0.5] * 100, [True] * 100])
            for _ in range(count)
        )
        selection, record = TextSelection(["text"], (), None), read_record("out.csv")
        tracemalloc.start()
        rows = sum(len(own.batch) for own in with_second_opinion(batches, request, selection, record, print, print))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert rows == 100 * count
        return size

    assert peak(100) < peak(10) + 5e6  # the larger run has 45 MB more text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--second-opinion", 0.1], "both --llm-url and --llm-model"),
        (["--second-opinion", 10], "such as 0.1"),
        (["--llm-model", "mock"], "--second-opinion 0.1"),
    ],
)
def test_incomplete_flags_are_refused(run, flags, message):
    result = run(*PREDICT, *flags)
    assert result.code == 2 and message in result.err and not result.out
