"""The circumstances of a training run, which don't change its result."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    threads: int | None = None
    checkpoint: Path | None = None  # a file in which a long run keeps its state
    checkpoint_seconds: float = 180.0
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None
