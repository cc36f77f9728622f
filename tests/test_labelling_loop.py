"""sample, label, report and train in turn. With DEADPAN_TEST_LLM_URL and DEADPAN_TEST_LLM_MODEL, on a real server."""

import json
import os
from pathlib import Path

import pytest
from chat_server import verdict
from sentences import LABELS, TEXTS
from table_files import read, write

UNSURE = [f"Hm, this is my {number}th order from you." for number in range(4, 24)]


def estimate(run, sheet):
    result = run("report", "scored.csv", "-o", "report.html", "--labels", sheet, "--json", "report.json")
    assert result.code == 0, result.err
    return json.loads(Path("report.json").read_text())["share"], Path("report.html").read_text("utf-8")


def test_the_loop_needs_no_typing(run, chat_server):
    write(Path("export.csv"), [["text"], *([f"{text} @shop"] for text in [*TEXTS, *UNSURE])])
    run("predict", "export.csv", "-o", "scored.csv", "--model", "fast", "--second-opinion", 0.1, *chat_server.flags)
    run("sample", "scored.csv", "-o", "sample.xlsx", "-n", 100)
    run("label", "sample.xlsx", "-o", "labelled.xlsx", *chat_server.flags)
    share, page = estimate(run, "labelled.xlsx")
    # 40 rows are sarcastic, 40 sincere and 20 undecided, so the truth lies anywhere from 0.4 to 0.6.
    assert share["estimate"] == 0.5 and (share["low"], share["high"]) == pytest.approx((0.31, 0.69), abs=0.01)
    assert all(
        words in page for words in ("80 labels are model-labelled, by mock", "20 rows undecided", "reread the 10")
    )

    run("sample", "export.csv", "-o", "to-learn.csv", "--for", "training", "-n", 70, "--model", "fast")
    run("label", "to-learn.csv", "-o", "learned.csv", *chat_server.flags)
    assert run("train", "learned.csv", "-o", "mine").code == 0
    assert "labels are model-labelled, by mock" in Path("mine/README.md").read_text("utf-8")


def test_undecided_rows_do_not_bias_the_estimate_downwards(run, chat_server):
    write(Path("export.csv"), [["text"], *([text] for text in TEXTS)])
    run("predict", "export.csv", "-o", "scored.csv", "--model", "fast")
    run("sample", "scored.csv", "-o", "sample.csv", "-n", 70)
    chat_server.answer = lambda request: verdict("unsure" if request.text in TEXTS[:40] else "sincere")
    run("label", "sample.csv", "-o", "labelled.csv", *chat_server.flags)
    share, _ = estimate(run, "labelled.csv")
    assert share["low"] == 0 and share["high"] > 0.5


@pytest.mark.skipif("DEADPAN_TEST_LLM_URL" not in os.environ, reason="DEADPAN_TEST_LLM_URL names no real server")
def test_the_loop_on_a_real_server(run, tmp_path, monkeypatch):
    """It checks the protocol. A tiny model may be unsure of every text, so 30 of the rows come labelled."""
    monkeypatch.setenv("DEADPAN_CACHE", str(tmp_path / "cache"))
    flags = ["--llm-url", os.environ["DEADPAN_TEST_LLM_URL"], "--llm-model", os.environ["DEADPAN_TEST_LLM_MODEL"]]
    write(Path("export.csv"), [["text"], *([text] for text in TEXTS)])
    assert run("predict", "export.csv", "-o", "scored.csv", "--second-opinion", 0.05, *flags).code == 0
    opinions = [row[-1] for row in read(Path("scored.csv"))[1:] if row[-1]]
    assert len(opinions) == 4 and set(opinions) <= {"sarcastic", "sincere", "unsure"}

    run("sample", "scored.csv", "-o", "sample.csv", "-n", 50)
    header, *rows = read(Path("sample.csv"))
    typed = [[*row[:-1], LABELS[TEXTS.index(row[-2])]] for row in rows[:30]]
    write(Path("sample.csv"), [header, *typed, *rows[30:]])
    assert run("label", "sample.csv", "-o", "labelled.csv", *flags).code == 0
    assert {row[-1] for row in read(Path("labelled.csv"))[31:]} <= {"sarcastic", "sincere", "unsure"}
    assert estimate(run, "labelled.csv")[0]["labels"] >= 30 and run("train", "labelled.csv", "-o", "mine").code == 0
