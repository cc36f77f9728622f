"""What is kept of a trial in a benchmark's folder."""

import hashlib
import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from deadpan.atomic import replace_on_success
from deadpan.errors import DeadpanError

# Version 2 has finished models and contamination, and its identity no longer depends on the names of classes.
FORMAT_VERSION = 2


class Answers(Struct):
    """A system's probabilities for some labelled rows."""

    rows_sha256: str
    labels: list[bool]
    probabilities: list[float]
    kinds: dict[str, list[int]] = {}
    branches: dict[str, list[float]] = {}
    contamination: str = ""  # why the model may have been trained on these rows


class Trial(Struct, kw_only=True):
    """One system on one corpus. For a finished model, the fields about training keep their defaults."""

    format_version: int = 1
    identity: str  # a hash of the system and the rows
    system: str
    recipe: str = ""
    corpus: str
    settings: dict[str, Any] = {}
    changed_settings: dict[str, Any] = {}
    rows: int = 0
    rows_available: int = 0
    copies_dropped: int = 0  # training rows that repeated a test text
    seconds: float = 0.0
    texts_per_second: float
    model: str
    model_bytes: int
    threshold: float
    chosen_threshold: float | None = None  # for the best F1 on held-out training rows
    details: dict[str, Any] = {}
    held_out: Answers | None = None
    tests: dict[str, Answers]


def trial_path(folder: Path, system: str, corpus: str) -> Path:
    """A readable name, with a hash to keep similar ones apart. It must never change, or saved trials are lost."""
    readable = re.sub(r"[^A-Za-z0-9]+", "-", f"{system} {Path(corpus).name}").strip("-").lower()[:80]
    suffix = hashlib.sha256(f"({system!r}, {corpus!r})".encode()).hexdigest()[:6]
    return folder / "trials" / f"{readable}-{suffix}.json"


def read_trial(path: Path) -> Trial | None:
    """None if there is no such file."""
    if not path.is_file():
        return None
    try:
        trial = msgspec.json.decode(path.read_bytes(), type=Trial)
    except msgspec.DecodeError as error:
        raise DeadpanError(f"{path} is damaged: {error}. Delete it to run that trial again.") from error
    if trial.format_version > FORMAT_VERSION:
        raise DeadpanError(f"{path} was written by a newer Deadpan. Upgrade Deadpan, or name another folder with -o.")
    return trial


def write_trial(path: Path, trial: Trial) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replace_on_success(path) as file:
        file.write(msgspec.json.encode(trial))
