import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from deadpan.models.checksum import model_checksum
from deadpan.models.folder import read_manifest

ROOT = Path(__file__).parents[1]
SHIPPED = Path("src/deadpan/models/shipped")


@pytest.fixture
def checkout(tmp_path, labelled_csv):
    """A copy of the repository whose one shipped model is a stand-in, and whose configurations train in a moment."""
    root = tmp_path / "checkout"
    shutil.copytree(
        ROOT / "src" / "deadpan", root / "src" / "deadpan", ignore=shutil.ignore_patterns("*.onnx", "*.safetensors")
    )
    shutil.rmtree(root / SHIPPED)
    shutil.copytree(ROOT / "tests" / "fixtures" / "format-1" / "linear", root / SHIPPED / "fast")
    configs = root / "configs"
    configs.mkdir()
    shutil.copy(ROOT / "configs" / "rebuild.py", configs)
    (configs / "mix.toml").write_text(f'[[train]]\nname = "own"\nfile = "{labelled_csv.name}"\nlabel = "label"')
    settings = {
        "teacher": "bits = 9",
        "fast": 'bits = 99\nteacher = "build/teacher@000000000000"\n'
        'teacher_scores = "build/teacher-scores.safetensors"',
    }
    for name, lines in settings.items():
        (configs / f"{name}.toml").write_text(f'recipe = "fast"\nmixture = "mix.toml"\n[settings]\n{lines}\n')
    return root


def test_a_stopped_rebuild_leaves_the_shipped_model_alone_and_goes_on_later(checkout):
    def rebuild():
        command = [sys.executable, checkout / "configs" / "rebuild.py", ".", "fast"]
        return subprocess.run(command, cwd=checkout.parent, capture_output=True, text=True)

    def shipped():
        return {path.name: path.read_bytes() for path in (checkout / SHIPPED).rglob("*") if path.is_file()}

    before = shipped()
    (checkout / "build").mkdir()
    (checkout / "build" / "teacher-scores.safetensors").write_text("of the former teacher")
    stopped = rebuild()
    assert stopped.returncode and "bits" in stopped.stderr and shipped() == before

    config = checkout / "configs" / "fast.toml"
    config.write_text(config.read_text().replace("99", "11"))
    resumed = rebuild()
    assert resumed.returncode == 0 and "Using build/teacher" in resumed.stderr, resumed.stderr
    settings = json.loads(shipped()["deadpan.json"])["settings"]
    checksum = model_checksum(read_manifest(checkout / "build" / "teacher"))
    assert (settings["bits"], settings["teacher"]) == (11, f"build/teacher@{checksum}")
