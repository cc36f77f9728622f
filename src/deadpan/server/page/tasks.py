"""Work on an upload that runs in another thread, shows its progress and can be cancelled."""

import shutil
import tempfile
from collections.abc import Callable
from concurrent.futures import Executor
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from deadpan.errors import DeadpanError

Outcome = TypeVar("Outcome")


class Progress(NamedTuple):
    stage: str
    rows: int = 0
    share: float | None = None


ShowProgress = Callable[[Progress], None]


class Task(Generic[Outcome]):
    """`work` gets a folder of its own, so a cancelled task that is still running can't spoil the next one's files."""

    def __init__(self, thread: Executor, parent: Path, work: Callable[[Path, ShowProgress], Outcome]) -> None:
        self.progress = Progress("waiting")
        self._cancelled = False
        self._folder = Path(tempfile.mkdtemp(dir=parent))
        self.future = thread.submit(work, self._folder, self._show)

    def _show(self, progress: Progress) -> None:
        if self._cancelled:
            raise DeadpanError("It was cancelled.")
        self.progress = progress

    def cancel(self) -> None:
        """Stop at the next report of progress, and delete the task's files, finished or not."""
        self._cancelled = True
        self.future.cancel()
        self.delete_when_done(self._folder)

    def delete_when_done(self, folder: Path) -> None:
        self.future.add_done_callback(lambda _: shutil.rmtree(folder, ignore_errors=True))
