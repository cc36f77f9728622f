import json
import random
import shutil
import subprocess
import sys
import time
from datetime import date
from pathlib import Path

import pytest
from sentences import PLAIN, SARCASM, TEXTS
from table_files import read, write

from deadpan import Detector
from deadpan.scoring.record import read_record
from deadpan.tables import parquet_reader, table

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
    monkeypatch.setattr(parquet_reader, "BATCH_ROWS", 10)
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


def test_a_second_job_on_one_output_is_refused(run, tmp_path, monkeypatch):
    predict, second = Detector.predict, []

    def start_another(self, *arguments, **options):
        monkeypatch.setattr(Detector, "predict", predict)
        second.extend(run("predict", "b.csv", "-o", "out.csv", *flags, *FAST) for flags in ([], ["--resume"]))
        return predict(self, *arguments, **options)

    write(tmp_path / "a.csv", ROWS)
    write(tmp_path / "b.csv", [ROWS[0], *ROWS[:0:-1]])
    monkeypatch.setattr(Detector, "predict", start_another)
    assert run("predict", "a.csv", "-o", "out.csv", *FAST).code == 0
    assert [(result.code, "Another job is writing out.csv" in result.err) for result in second] == [(2, True)] * 2
    assert Path("out.csv").read_bytes().decode() == run("predict", "a.csv", *FAST).out


def test_saved_scores_are_never_put_on_other_rows(run, tmp_path, scored_batches):
    job = ["predict", write(tmp_path / "in.csv", ROWS), "-o", "out.csv", "--resume", *FAST]
    run(*job)
    journal = Path("out.csv.deadpan.resume")
    fingerprint, *batches = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join([fingerprint, *reversed(batches)]))
    assert "doesn't fit its input" in run(*job).err and not Path("out.csv").exists()
    assert run(*job).code == 0


def test_a_finished_output_that_was_cut_short_is_not_taken_as_done(run, tmp_path):
    job = ["predict", write(tmp_path / "in.csv", ROWS), "-o", "out.csv", "--resume", *FAST]
    run(*job)
    Path("out.csv").write_bytes(Path("out.csv").read_bytes()[:-20])
    result = run(*job)
    assert result.code == 2 and "cut short" in result.err


def test_the_first_releases_record_opens_but_its_job_is_not_resumed(run, tmp_path):
    shutil.copytree(Path(__file__).parent / "fixtures" / "scored-1", tmp_path, dirs_exist_ok=True)
    record = read_record("out.csv")
    assert (record.model, record.text_columns, record.rows, record.short_rows) == ("fast", ["text"], 2, 0)
    job = ["predict", "in.csv", "-o", "out.csv", *FAST]
    assert "another version of Deadpan" in run(*job, "--resume").err
    Path("out.csv.deadpan.resume").write_text(json.dumps(record.fingerprint) + "\n[[0.5,0.5],[true,true]]\n")
    assert "Leave out --resume" in run(*job, "--resume").err and run(*job).code == 0


def test_partition_folders_become_columns_of_a_joined_output(run, tmp_path):
    for folder in ("day=2024-01-02/shop=007", "day=2024-01-03/shop=__HIVE_DEFAULT_PARTITION__"):
        (tmp_path / "in" / folder).mkdir(parents=True)
        write(tmp_path / "in" / folder / "part-0.parquet", [["text"], [PLAIN]])
    run("predict", "in", "-o", "all.parquet", *FAST)
    assert [row[-2:] for row in read(Path("all.parquet"))] == [
        ["day", "shop"],
        [date(2024, 1, 2), "007"],
        [date(2024, 1, 3), None],
    ]
    run("predict", "in", "-o", "out", *FAST)
    assert [read_record(str(part)).rows for part in Path("out").rglob("part-*")] == [1, 1]
