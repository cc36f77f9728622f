import random
import subprocess
import sys
import time
from pathlib import Path

import pytest
from sentences import PLAIN, SARCASM, TEXTS
from table_files import read, write

from deadpan import Detector
from deadpan.tables import parquet, table

FAST = ("--model", "fast")
ROWS = [["id", "text"], *([str(row), text] for row, text in enumerate(TEXTS))]


def names(folder="."):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())


@pytest.fixture
def exports(tmp_path):
    (tmp_path / "in" / "2024").mkdir(parents=True)
    write(tmp_path / "in" / "a.csv", [["text"], [SARCASM]])
    write(tmp_path / "in" / "2024" / "a.csv", [["Text"], [PLAIN]])
    write(tmp_path / "in" / "b.xlsx", [["id", "review"], [1, PLAIN]])
    for name in ("notes.pdf", ".hidden.csv", "~$b.xlsx"):
        (tmp_path / "in" / name).write_text("no table")


def test_a_folder_is_mirrored(run, exports):
    for _ in range(2):  # the second run must not take the first one's output for input
        result = run("predict", "in", "-o", "in/out", *FAST)
        assert [name for name in names("in/out") if "json" not in name] == ["2024/a.csv", "a.csv", "b.xlsx"]
    assert read(Path("in/out/a.csv"))[1][2] == "true" and "Passed over 1 file" in result.err


def test_a_pattern_is_merged_into_one_file(run, exports):
    rows = run("predict", "in/**/*.csv", *FAST).rows
    assert [(row["Text"], Path(row["source_file"]).as_posix()) for row in rows] == [
        (PLAIN, "in/2024/a.csv"),
        (SARCASM, "in/a.csv"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in", "-o", "all.csv"], "columns differ"),
        (["in", "-o", "in"], "replace the input"),
        (["in/*.csv", "-o", "in"], "replace the input"),
        (["in/*.csv", "-o", "in/a.csv"], "replace the input"),
        (["in/*.tsv"], "no file of a known format"),
        (["in/a.csv", "-"], "Give - alone"),
        (["in/a.csv", "--resume"], "not pipes"),
    ],
)
def test_bad_plans_change_nothing(run, exports, arguments, message):
    before = names()
    result = run("predict", *arguments, *FAST)
    assert result.code == 2 and message in result.err and names() == before


def test_outputs_may_not_collide(run, exports, tmp_path):
    write(tmp_path / "in" / "a.tsv", ROWS)
    assert "Several inputs" in run("predict", "in", "-o", "out", "--output-format", "parquet").err


@pytest.fixture
def scored_batches(monkeypatch):
    """Batches of ten, of which the fourth to be scored is interrupted."""
    monkeypatch.setattr(table, "BATCH_ROWS", 10)
    monkeypatch.setattr(parquet, "BATCH_ROWS", 10)
    predict, calls = Detector.predict, []

    def interrupting(self, texts, *options, **more):
        calls.append(texts)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return predict(self, texts, *options, **more)

    monkeypatch.setattr(Detector, "predict", interrupting)
    return calls


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "json", "parquet", "xlsx"])
def test_a_resumed_run_scores_only_what_was_left(run, tmp_path, scored_batches, kind):
    job = ["predict", write(tmp_path / f"in.{kind}", ROWS), "--explain", "--sentiment", *FAST]
    assert run(*job, "-o", f"out.{kind}").code and not Path(f"out.{kind}").exists()
    journal = Path(f"out.{kind}.deadpan.resume")
    journal.write_bytes(journal.read_bytes()[:-1])  # as a kill could leave it
    assert "Kept the scores of 20 rows" in run(*job, "-o", f"out.{kind}", "--resume").err
    assert "Kept the scores of 80 rows" in run(*job, "-o", f"out.{kind}", "--resume").err
    assert len(scored_batches) == 4 + 6 and not journal.exists()
    run(*job, "-o", f"whole.{kind}")
    assert read(Path(f"out.{kind}")) == read(Path(f"whole.{kind}"))


@pytest.mark.parametrize("finished", [False, True])
def test_a_changed_job_is_not_resumed(run, tmp_path, scored_batches, finished):
    job = ["predict", write(tmp_path / "in.csv", ROWS), "-o", "out.csv", "--resume"]
    for _ in range(1 + finished):
        run(*job, *FAST)
    before = {name: Path(name).read_bytes() for name in names() if name != "in.csv"}
    assert "the model changed" in run(*job).err and "the model changed" in run(*job, *FAST, "--threshold", 0.9).err
    assert "the options changed" in run(*job, *FAST, "--sentiment").err
    Path("in.csv").write_bytes(Path("in.csv").read_bytes().replace(b"kettle", b"bottle"))
    assert "the input changed" in run(*job, *FAST).err
    assert {name: Path(name).read_bytes() for name in before} == before


def test_kills_at_random_points_lose_and_double_no_row(run, tmp_path):
    rng = random.Random(0)
    (tmp_path / "in").mkdir()
    for part in "ab":
        write(
            tmp_path / "in" / f"{part}.csv", [ROWS[0], *([row, f"{rng.choice(TEXTS)} {row}"] for row in range(40_000))]
        )
    command = [sys.executable, "-m", "deadpan", "predict", "in", "-o", "out", "--resume", *FAST]
    killed = 0
    for _ in range(5):
        with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
            next((line for line in process.stderr if line.startswith(b"Text from")), None)
            time.sleep(rng.uniform(0, 0.6))
            process.kill()
            killed += process.wait() != 0
    assert killed and subprocess.run(command, capture_output=True).returncode == 0
    run("predict", "in", "-o", "whole", *FAST)
    assert names("out") == names("whole")
    assert all(Path("out", name).read_bytes() == Path("whole", name).read_bytes() for name in names("whole"))
