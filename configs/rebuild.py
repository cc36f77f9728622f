"""Rebuilds a shipped model from a folder of corpora, with the models that it learns from or teaches.

After an interruption, the same command goes on where it stopped.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHIPPED = Path("src/deadpan/models/shipped")
TEACHER_SCORES = ROOT / "configs" / "teacher-scores.safetensors"

# `best` and `default` both learn from the undistilled encoder, which stands as `default` meanwhile.
CONFIGURATIONS = {
    "fast": ["fast"],
    "default": ["undistilled", "default"],
    "best": ["undistilled", "best", "default"],
}


def train(configuration: str, corpora: Path) -> None:
    folder = SHIPPED / ("default" if configuration == "undistilled" else configuration)
    arguments = ["train", str(corpora), "--config", f"configs/{configuration}.toml", "-o", str(folder)]
    checkout = os.environ | {"PYTHONPATH": str(ROOT / "src")}  # an installed copy has other shipped models
    if code := subprocess.call([sys.executable, "-m", "deadpan", *arguments], cwd=ROOT, env=checkout):
        sys.exit(code)


def main(corpora: Path, model: str) -> None:
    progress = ROOT / f"rebuild-{model}.checkpoint"
    finished = progress.read_text().split() if progress.exists() else []
    for configuration in CONFIGURATIONS[model]:
        if configuration in finished:
            print(f"Skipping {configuration}: {progress.name} says that it is done.", file=sys.stderr)
            continue
        train(configuration, corpora.resolve())
        if configuration == "best":
            TEACHER_SCORES.unlink(missing_ok=True)  # they are the former teacher's
        finished.append(configuration)
        progress.write_text("\n".join(finished))
    progress.unlink()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder with the files that corpora.toml names")
    parser.add_argument("model", choices=CONFIGURATIONS)
    main(**vars(parser.parse_args()))
