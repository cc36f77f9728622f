"""The circumstances of a training run, which don't change its result."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Run:
    threads: int | None = None
    checkpoint: Path | None = None  # a file in which a long run keeps its state
    checkpoint_seconds: float = 180.0
    progress: Callable[[str, int, int], None] = lambda stage, done, total: None

    def part(self, number: int) -> "Run":
        """For one of several networks that a recipe trains, each with its own checkpoint."""
        return replace(self, checkpoint=self.checkpoint and Path(f"{self.checkpoint}.{number}"))

    def clear_checkpoints(self) -> None:
        if self.checkpoint:
            for path in self.checkpoint.parent.iterdir():
                if re.fullmatch(rf"{re.escape(self.checkpoint.name)}(\.\d+)?", path.name):
                    path.unlink()
