"""Scoring leaves an empty home folder empty. ONNX Runtime would put its telemetry there. See also test_spark.py."""

import os
import subprocess
import sys

import httpx
import pytest
from sentences import PLAIN
from servers import serving
from table_files import write


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    # Each of these would hide what is written there.
    for name in list(os.environ):
        if name.startswith(("XDG_", "ORT_", "HF_")) or name in ("DEADPAN_CACHE", "CI"):
            monkeypatch.delenv(name)
    return home


@pytest.mark.parametrize(
    "arguments",
    [
        ["-m", "deadpan", "predict", "in.csv", "-o", "out.xlsx", "--explain-all", "--sentiment"],
        ["-c", f"import deadpan; assert deadpan.detect({PLAIN!r}).probability is not None"],
    ],
    ids=["command", "python"],
)
def test_scoring_leaves_the_home_folder_empty(home, tmp_path, arguments):
    write(tmp_path / "in.csv", [["text"], [PLAIN]])
    subprocess.run([sys.executable, *arguments], cwd=tmp_path, check=True)
    assert not list(home.iterdir())


def test_serving_leaves_the_home_folder_empty(home):
    with serving() as server:
        httpx.post(f"{server.url}/v1/predict", json={"texts": [PLAIN]}, trust_env=False).raise_for_status()
    assert not list(home.iterdir())


def test_a_cached_encoder_is_loaded_without_asking_the_hub(monkeypatch):
    from deadpan.features.pretrained import Pretrained

    monkeypatch.setattr(Pretrained, "_load", lambda self, source: source)
    assert Pretrained("roberta-base", "0" * 40).load()["local_files_only"]
