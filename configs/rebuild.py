"""Rebuilds a shipped model from a folder of corpora, after any teacher or parent that it needs.

Everything is trained into the folder `build`. The shipped model is replaced only when its successor is whole.
After an interruption, the same command goes on where it stopped.
"""

import argparse
import filecmp
import hashlib
import io
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "src"))  # an installed copy has other shipped models

from deadpan import load  # noqa: E402
from deadpan.models.checksum import model_checksum  # noqa: E402
from deadpan.models.folder import SHIPPED_MODELS, read_manifest  # noqa: E402
from deadpan.models.runtimes.graphs import SCREEN_PREFIX  # noqa: E402

BUILD = ROOT / "build"
SHIPPED = ROOT / "src" / "deadpan" / "models" / "shipped"
EARLIER_MODEL = re.compile(r"(?P<model>\w+)-(?P<commit>[0-9a-f]{7})")  # such as default-4faa239


def run_deadpan(*arguments: str | Path) -> None:
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    code = subprocess.call([sys.executable, "-m", "deadpan", *arguments], cwd=ROOT, env=environment)
    if code:
        sys.exit(code)


def take_from_history(model: str, commit: str) -> None:
    """Puts the model as that commit shipped it into build/MODEL-COMMIT."""
    tree = f"{commit}:{SHIPPED.relative_to(ROOT).as_posix()}"
    archive = subprocess.run(["git", "archive", "--format=zip", tree], cwd=ROOT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"An earlier {model} comes from commit {commit}, so rebuilding needs a clone with its whole history.")
    files = zipfile.ZipFile(io.BytesIO(archive.stdout))
    folder = BUILD / f"{model}-{commit}"
    folder.mkdir(exist_ok=True)
    for path in zipfile.Path(files, f"{model}/").iterdir():
        (folder / path.name).write_bytes(path.read_bytes())
    for name in read_manifest(folder).files:
        if not (folder / name).exists():  # the files of best's screen are stored with default
            (folder / name).write_bytes(files.read(f"default/{name.removeprefix(SCREEN_PREFIX)}"))


def source(reference: str, corpora: Path) -> str:
    """Makes the model that a setting names as build/NAME@CHECKSUM, and gives the reference to train with."""
    name = reference.removeprefix("build/").partition("@")[0]
    if earlier := EARLIER_MODEL.fullmatch(name):
        take_from_history(earlier["model"], earlier["commit"])
        return reference
    # The checksum in the file is that of the model behind the shipped weights. A rebuilt one has its own.
    return f"build/{name}@{build(name, corpora)}"


def build(name: str, corpora: Path) -> str:
    """Trains build/NAME, unless it was already trained from the same configuration. Gives its checksum."""
    path = ROOT / "configs" / f"{name}.toml"
    if not path.is_file():
        sys.exit(f"The configuration {path} is missing.")
    text = re.sub(r'(?<=")build/[\w-]+@\w+', lambda match: source(match[0], corpora), path.read_text("utf-8"))
    mixture = path.parent / tomllib.loads(text)["mixture"]
    stamp = hashlib.sha256(f"{text}{mixture.read_text('utf-8')}{corpora}".encode()).hexdigest()
    stamp_file = BUILD / f"{name}.done"
    if (BUILD / name).is_dir() and stamp_file.exists() and stamp_file.read_text() == stamp:
        print(f"Using build/{name}, which is finished. Delete it to train it again.", file=sys.stderr)
    else:
        config = BUILD / f"{name}.toml"
        config.write_text(text.replace('mixture = "', 'mixture = "../configs/'), "utf-8")
        run_deadpan("train", corpora, "--config", config, "-o", BUILD / name)
        (BUILD / f"{name}-scores.safetensors").unlink(missing_ok=True)  # they were an earlier model's
        stamp_file.write_text(stamp)
    return model_checksum(read_manifest(BUILD / name))


def ship(model: str) -> None:
    """The shipped best shares the files of its screen with default, wherever the two are the same."""
    if model == "default":
        load(SHIPPED / "best").save(SHIPPED / "best")  # it keeps the screen that it was calibrated with
    load(BUILD / model).save(SHIPPED / model)
    for copy in (SHIPPED / "best").glob(f"{SCREEN_PREFIX}*"):
        shared = SHIPPED / "default" / copy.name.removeprefix(SCREEN_PREFIX)
        if shared.is_file() and filecmp.cmp(copy, shared, shallow=False):
            copy.unlink()


def main(corpora: Path, model: str) -> None:
    BUILD.mkdir(exist_ok=True)
    build(model, corpora.resolve())
    ship(model)
    print(f"Replaced {SHIPPED / model}.", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder with the files that the mixture names")
    parser.add_argument("model", choices=SHIPPED_MODELS)
    main(**vars(parser.parse_args()))
