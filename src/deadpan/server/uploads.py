"""Files dropped on the web page: held for a while in a private folder, and scored one at a time."""

import asyncio
import secrets
import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from fastapi import HTTPException

from deadpan.detector import Detector
from deadpan.errors import DeadpanError
from deadpan.reports.build import build_report
from deadpan.reports.request import ReportRequest
from deadpan.scoring.job import Listener, score_job
from deadpan.scoring.plan import Job
from deadpan.scoring.request import Request
from deadpan.server.responses import busy
from deadpan.tables.formats import choose_format, is_gzipped
from deadpan.tables.table import ReadOptions

MAX_FILES = 16
MAX_ROWS = 1_000_000
KEPT_SECONDS = 15 * 60
_GROWTH = 20  # how many times the size limit a file may take once unpacked and scored


@dataclass
class Status:
    stage: str = "uploaded"  # then waiting, scoring, reporting, and done or failed
    rows: int = 0
    share: float | None = None
    flagged: int = 0
    error: str | None = None  # if the stage is done, of the report alone


@dataclass
class Upload:
    """The user's name for the file is only ever shown. On disk it has one of ours."""

    name: str
    folder: Path
    source: Path
    result: Path
    reading: ReadOptions
    status: Status = field(default_factory=Status)
    used_at: float = field(default_factory=time.monotonic)
    job: Future[None] | None = None
    removed: bool = False

    @property
    def report(self) -> Path:
        return self.folder / "report.html"

    def describe(self, error: Exception) -> str:
        return str(error).replace(str(self.source), self.name).replace(f"{self.folder}/", "")


class Uploads:
    def __init__(self, detector: Detector, max_file_bytes: int) -> None:
        self._detector = detector
        self._max_folder_bytes = _GROWTH * max_file_bytes
        self._held: dict[str, Upload] = {}
        self._thread = ThreadPoolExecutor(1)

    @asynccontextmanager
    async def in_use(self) -> AsyncIterator[None]:
        sweeping = asyncio.create_task(self._sweep())
        try:
            yield
        finally:
            sweeping.cancel()
            for key in list(self._held):
                self.remove(key)
            await asyncio.to_thread(self._thread.shutdown)

    async def _sweep(self) -> None:
        while True:
            await asyncio.sleep(60)
            for key, upload in list(self._held.items()):
                if time.monotonic() - upload.used_at > KEPT_SECONDS:
                    self.remove(key)

    def create(self, name: str, encoding: str | None, sheet: str | None) -> tuple[str, Upload]:
        format = choose_format(name, None, "the file an ending")
        if len(self._held) >= MAX_FILES:
            raise busy("The server holds as many files as it can.", 60)
        folder = Path(tempfile.mkdtemp(prefix="deadpan-"))
        source = folder / f"input.{format}{'.gz' * is_gzipped(name)}"
        result = folder / f"scored.{'csv' if format == 'txt' else format}"
        key = secrets.token_urlsafe()
        self._held[key] = Upload(name, folder, source, result, ReadOptions(encoding=encoding, sheet=sheet))
        return key, self._held[key]

    def get(self, key: str) -> Upload:
        if key not in self._held:
            raise HTTPException(404, "The server no longer holds this file. Choose it again.")
        self._held[key].used_at = time.monotonic()
        return self._held[key]

    def remove(self, key: str) -> None:
        if upload := self._held.pop(key, None):
            upload.removed = True
            if upload.job and not upload.job.cancel():
                upload.job.add_done_callback(lambda _: shutil.rmtree(upload.folder, ignore_errors=True))
            else:
                shutil.rmtree(upload.folder, ignore_errors=True)

    def start(self, upload: Upload, request: Request, report: ReportRequest) -> None:
        if upload.job and not upload.job.done():
            raise HTTPException(409, "This file is being scored already.")
        upload.status = Status("waiting")
        upload.job = self._thread.submit(self._run, upload, request, report)

    def _run(self, upload: Upload, request: Request, report: ReportRequest) -> None:
        status = upload.status

        def progress(rows: int, share: float | None) -> None:
            if upload.removed:
                raise DeadpanError("The file was removed.")
            if rows > MAX_ROWS or sum(path.stat().st_size for path in upload.folder.iterdir()) > self._max_folder_bytes:
                raise DeadpanError("This file is too large for the page. Score it with the command deadpan predict.")
            status.rows, status.share = max(rows, status.rows), share

        ending = "failed"
        try:
            status.stage = "scoring"
            job = Job([str(upload.source)], str(upload.result))
            record = score_job(self._detector, job, request, Listener(progress=progress))
            status.stage, status.flagged, ending = "reporting", record.flagged, "done"
            built = build_report(job.target, record, report, self._detector, progress, upload.name)
            upload.report.write_bytes(built.html)
        except DeadpanError as error:
            status.error = upload.describe(error)
        except Exception as error:  # its message could hold a path of the server
            status.error = f"The server failed on this file ({type(error).__name__})."
        status.stage = ending
