"""Files dropped on the web page, held in private folders for as long as their page is open."""

import asyncio
import re
import secrets
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from fastapi import HTTPException

from deadpan.detector import Detector
from deadpan.server.page.choices import ReadingChoices, ReportChoices, ScoringChoices
from deadpan.server.page.problems import Problem, describe_problem
from deadpan.server.page.report import ReportFiles, write_report
from deadpan.server.page.scoring import ScoredFile, score_file
from deadpan.server.page.tasks import Task
from deadpan.server.responses import busy

MAX_FILES = 16
KEPT_SECONDS = 15 * 60  # since the page was last heard from
RELOAD_SECONDS = 60  # after the page said that it was closing
SWEEP_SECONDS = 5.0
_GROWTH = 20  # how many times the size limit a file may take once unpacked and scored
_ENDING = re.compile(r"(\.[A-Za-z0-9]{1,8}){0,2}\Z")


class Upload:
    """The user's name for the file is only ever shown. On disk it has one of ours, with the same ending."""

    def __init__(self, name: str, reading: ReadingChoices) -> None:
        ending = _ENDING.search(name)
        self.key = secrets.token_urlsafe()
        self.name = name
        self.reading = reading  # as given with the file
        self.folder = Path(tempfile.mkdtemp(prefix="deadpan-"))
        self.source = self.folder / f"input{ending[0] if ending else ''}"
        self.scoring: Task[ScoredFile] | None = None
        self.report: Task[ReportFiles] | None = None
        self.report_choices: ReportChoices | None = None
        self.keep()

    def keep(self) -> None:
        self.expires_at = time.monotonic() + KEPT_SECONDS
        self.expendable = False

    def release(self) -> None:
        """Keep it just long enough for a page that is reloading to ask for it again."""
        self.expires_at = time.monotonic() + RELOAD_SECONDS
        self.expendable = True

    def problem(self, error: BaseException) -> Problem:
        return describe_problem(error, self.folder, self.name)

    def scored(self) -> ScoredFile:
        if not self.scoring or not self.scoring.future.done() or self.scoring.future.exception():
            raise HTTPException(404, "There is no such result yet.")
        return self.scoring.future.result()

    def cancel_report(self) -> None:
        if self.report:
            self.report.cancel()
        self.report = self.report_choices = None

    def cancel_scoring(self) -> None:
        self.cancel_report()
        if self.scoring:
            self.scoring.cancel()
        self.scoring = None

    def delete(self) -> None:
        tasks = [task for task in (self.scoring, self.report) if task]
        self.cancel_scoring()
        shutil.rmtree(self.folder, ignore_errors=True)
        for task in tasks:  # Windows can't delete the files that a task has open
            task.delete_when_done(self.folder)


class Uploads:
    """One file is scored at a time, and one report is built at a time."""

    def __init__(self, detector: Detector, max_file_bytes: int) -> None:
        self._detector = detector
        self._max_scored_bytes = _GROWTH * max_file_bytes
        self._held: dict[str, Upload] = {}
        self._scoring_thread = ThreadPoolExecutor(1)
        self._report_thread = ThreadPoolExecutor(1)

    @asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        """Deletes files as they expire, and all that are left at the end."""
        sweeping = asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            sweeping.cancel()
            for key in list(self._held):
                self.remove(key)
            await asyncio.to_thread(self._scoring_thread.shutdown)
            await asyncio.to_thread(self._report_thread.shutdown)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            for key, upload in list(self._held.items()):
                if time.monotonic() > upload.expires_at:
                    self.remove(key)

    def create(self, name: str, reading: ReadingChoices) -> Upload:
        if len(self._held) >= MAX_FILES:
            expendable = [key for key, upload in self._held.items() if upload.expendable]
            if not expendable:
                raise busy("The server holds as many files as it can.", 60)
            self.remove(expendable[0])
        upload = Upload(name, reading)
        self._held[upload.key] = upload
        return upload

    def get(self, key: str) -> Upload:
        if key not in self._held:
            raise HTTPException(404, "The server no longer holds this file. Choose it again.")
        self._held[key].keep()
        return self._held[key]

    def remove(self, key: str) -> None:
        if key in self._held:
            self._held.pop(key).delete()

    def start_scoring(self, upload: Upload, choices: ScoringChoices) -> None:
        """Any earlier scores and report of this file are dropped."""
        upload.cancel_scoring()
        work = partial(score_file, self._detector, upload.source, choices, self._max_scored_bytes)
        upload.scoring = Task(self._scoring_thread, upload.folder, work)

    def report_task(self, upload: Upload, choices: ReportChoices) -> Task[ReportFiles]:
        """The same choices find the same task, so a dropped connection loses no work."""
        work = partial(write_report, self._detector, upload.scored(), upload.name, choices)
        if not upload.report or choices != upload.report_choices:
            upload.cancel_report()
            upload.report = Task(self._report_thread, upload.folder, work)
            upload.report_choices = choices
        return upload.report
