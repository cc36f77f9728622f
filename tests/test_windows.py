"""What differs on Windows, simulated."""

import codecs
import ntpath
import os
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer.core
from sentences import PLAIN
from table_files import read, write

from deadpan import Detector, atomic
from deadpan.scoring import plan

FAST = ("--model", "fast")
JOB = ("predict", "in.csv", "-o", "out.csv", *FAST)


def test_arguments_are_not_expanded(run, monkeypatch):
    texts, predict = [], Detector.predict
    monkeypatch.setattr(
        Detector, "predict", lambda self, given, *a, **k: texts.extend(given) or predict(self, given, *a, **k)
    )
    monkeypatch.setenv("OS", "Windows_NT")
    monkeypatch.setattr(typer.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(os.path, "expandvars", ntpath.expandvars)
    assert run("check", "100%% happy with my %OS%", *FAST).code == 0
    assert texts == ["100%% happy with my %OS%"]


def test_time_zones_are_installed():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))["project"]
    assert "tzdata; sys_platform == 'win32'" in project["dependencies"]


def test_an_output_that_is_open_in_excel_is_refused_before_scoring(run, tmp_path, monkeypatch):
    write(tmp_path / "in.csv", [["text"], [PLAIN]])
    Path("out.csv").touch()
    really_open = Path.open

    def open_unless_locked(path, *arguments, **options):
        if path.name == "out.csv":
            raise PermissionError(13, "Permission denied")
        return really_open(path, *arguments, **options)

    monkeypatch.setattr(atomic, "_OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(Path, "open", open_unless_locked)
    monkeypatch.delattr(Detector, "predict")
    result = run(*JOB)
    assert result.code == 2 and "out.csv is open in another program" in result.err


def test_an_output_that_is_opened_during_the_job_loses_no_scores(run, tmp_path, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "Access is denied")

    write(tmp_path / "in.csv", [["text"], [PLAIN]])
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", locked)
        message = run(*JOB).err
    assert "out.csv is open in another program" in message and ".partial" not in message
    assert "Kept the scores of 1 row" in run(*JOB, "--resume").err and len(read(Path("out.csv"))) == 2


def test_inputs_on_two_drives_get_a_remedy(run, monkeypatch):
    drives = SimpleNamespace(
        commonpath=lambda _: ntpath.commonpath(["C:\\exports", "D:\\exports"]), normpath=ntpath.normpath
    )
    monkeypatch.setattr(plan, "os", SimpleNamespace(path=drives, sep="\\"))
    result = run("predict", "a.csv", "b.csv", "-o", "out", *FAST)
    assert result.code == 2 and "different drives" in result.err


@pytest.mark.parametrize(
    ("encoding", "flags", "marked"),
    [("utf-8", [], False), ("utf-8-sig", [], True), ("utf-16", [], True), ("cp1252", ["--encoding", "cp1252"], True)],
)
def test_a_scored_csv_opens_in_excel_with_its_accents(run, encoding, flags, marked):
    Path("in.csv").write_bytes("text\nA café crème\n".encode(encoding))
    run(*JOB, *flags)
    assert Path("out.csv").read_bytes().startswith(codecs.BOM_UTF8 * marked + b"text,")
    assert "A café crème" in Path("out.csv").read_text("utf-8-sig")
    assert run("predict", "in.csv", *flags, *FAST).out.startswith("text,")
