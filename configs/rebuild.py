"""Rebuilds a shipped model from a folder of corpora, after any teacher or parent that it needs.

Everything is trained into the folder `build`. The shipped model is replaced only when its successor is whole.
After an interruption, the same command goes on where it stopped.
"""

import argparse
import hashlib
import os
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "src"))  # an installed copy has other shipped models

from deadpan import load  # noqa: E402
from deadpan.models.checksum import model_checksum  # noqa: E402
from deadpan.models.folder import SHIPPED_MODELS, read_manifest  # noqa: E402

BUILD = ROOT / "build"
SHIPPED = ROOT / "src" / "deadpan" / "models" / "shipped"


def run_deadpan(*arguments: str | Path) -> None:
    environment = os.environ | {"PYTHONPATH": str(ROOT / "src")}
    code = subprocess.call([sys.executable, "-m", "deadpan", *arguments], cwd=ROOT, env=environment)
    if code:
        sys.exit(code)


def build(name: str, corpora: Path) -> str:
    """Trains build/NAME, unless it was already trained from the same configuration. Gives its checksum."""
    path = ROOT / "configs" / f"{name}.toml"
    if not path.is_file():
        sys.exit(f"The configuration {path} is missing.")
    config = tomllib.loads(path.read_text("utf-8"))
    assignments = []
    for setting in ("teacher", "model"):
        # The checksum in the file is that of the model behind the shipped weights. A rebuilt one has its own.
        source = config["settings"].get(setting, "").partition("@")[0]
        if source.startswith("build/"):
            assignments += ["--set", f"{setting}={source}@{build(source.removeprefix('build/'), corpora)}"]

    inputs = [path.read_bytes(), (path.parent / config["mixture"]).read_bytes(), str([corpora, assignments]).encode()]
    stamp, stamp_file = hashlib.sha256(b"".join(inputs)).hexdigest(), BUILD / f"{name}.done"
    if (BUILD / name).is_dir() and stamp_file.exists() and stamp_file.read_text() == stamp:
        print(f"Using build/{name}, which is finished. Delete it to train it again.", file=sys.stderr)
    else:
        run_deadpan("train", corpora, "--config", path, "-o", BUILD / name, *assignments)
        (BUILD / f"{name}-scores.safetensors").unlink(missing_ok=True)  # they were an earlier model's
        stamp_file.write_text(stamp)
    return model_checksum(read_manifest(BUILD / name))


def main(corpora: Path, model: str) -> None:
    build(model, corpora.resolve())
    load(BUILD / model).save(SHIPPED / model)
    print(f"Replaced {SHIPPED / model}.", file=sys.stderr)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder with the files that the mixture names")
    parser.add_argument("model", choices=SHIPPED_MODELS)
    main(**vars(parser.parse_args()))
