import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def checkout(tmp_path, labelled_csv):
    """A copy of the repository with no shipped models, whose configurations train in a moment."""
    root = tmp_path / "checkout"
    shutil.copytree(ROOT / "src" / "deadpan", root / "src" / "deadpan", ignore=shutil.ignore_patterns("shipped"))
    (configs := root / "configs").mkdir()
    shutil.copy(ROOT / "configs" / "rebuild.py", configs)
    (configs / "mix.toml").write_text(f'[[train]]\nname = "own"\nfile = "{labelled_csv.name}"\nlabel = "label"')
    settings = {
        "undistilled": "bits = 10",
        "best": 'bits = 11\nteacher = "default"',
        "default": 'bits = 12\nteacher = "best"\nteacher_scores = "configs/teacher-scores.safetensors"',
    }
    for name, lines in settings.items():
        (configs / f"{name}.toml").write_text(f'recipe = "fast"\nmixture = "mix.toml"\n[settings]\n{lines}\n')
    return root


def test_a_stopped_rebuild_goes_on_and_ends_with_the_new_teachers_student(checkout):
    def rebuild():
        command = [sys.executable, checkout / "configs" / "rebuild.py", ".", "best"]
        return subprocess.run(command, cwd=checkout.parent, capture_output=True, text=True)

    def bits():
        manifests = checkout.glob("src/deadpan/models/shipped/*/deadpan.json")
        return {path.parent.name: json.loads(path.read_text("utf-8"))["settings"]["bits"] for path in manifests}

    (checkout / "configs" / "teacher-scores.safetensors").write_text("of the former teacher")
    best = (checkout / "configs" / "best.toml").rename(checkout / "aside.toml")
    stopped = rebuild()
    assert stopped.returncode and "best.toml" in stopped.stderr
    assert bits() == {"default": 10}

    best.rename(checkout / "configs" / "best.toml")
    (checkout / "configs" / "undistilled.toml").unlink()
    resumed = rebuild()
    assert resumed.returncode == 0, resumed.stderr
    assert bits() == {"best": 11, "default": 12}
    assert list(checkout.glob("*.checkpoint")) == []
