"""The routes that take a file from its upload to its report."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.responses import FileResponse
from starlette.requests import ClientDisconnect

from deadpan.errors import DeadpanError
from deadpan.fingerprint import fingerprint
from deadpan.reports.shares import LEAST_LABELS
from deadpan.server.guard import UPLOAD_PATH
from deadpan.server.page.choices import ReadingChoices, ReportChoices, ScoringChoices
from deadpan.server.page.labelling import write_labels
from deadpan.server.page.preview import preview
from deadpan.server.page.problems import Problem
from deadpan.server.page.report import ReportFiles
from deadpan.server.page.rows import RowFilter, find_rows
from deadpan.server.page.status import status_of
from deadpan.server.page.uploads import Upload, Uploads
from deadpan.server.responses import Json

Choices = TypeVar("Choices", bound=ReadingChoices)


class FileRefusal(Exception):
    def __init__(self, problem: Problem) -> None:
        self.problem = problem


async def answer_file_refusal(request: Request, error: Exception) -> Response:
    assert isinstance(error, FileRefusal)
    return Json(error.problem, 422)


@contextmanager
def _refusing_bad_input(upload: Upload) -> Iterator[None]:
    try:
        yield
    except DeadpanError as error:
        raise FileRefusal(upload.problem(error)) from error


def _with_defaults(choices: Choices, upload: Upload) -> Choices:
    """What the choices leave out is as it was given with the file."""
    return choices.model_copy(update=upload.reading.model_dump(exclude=choices.model_fields_set))


def file_routes(uploads: Uploads) -> APIRouter:
    router = APIRouter(prefix=UPLOAD_PATH, include_in_schema=False)

    @router.post("")
    async def receive_file(request: Request, name: str, encoding: str = "", sheet: str = "") -> Response:
        # A page of another site can't send this type without the server's leave.
        if request.headers.get("content-type") != "application/octet-stream":
            raise HTTPException(415, "Send the file as application/octet-stream.")
        upload = uploads.create(name[-255:], ReadingChoices(encoding=encoding or None, sheet=sheet or None))
        try:
            with upload.source.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            shown = await asyncio.to_thread(preview, upload, upload.reading)
        except BaseException as error:
            uploads.remove(upload.key)
            if isinstance(error, ClientDisconnect):
                raise HTTPException(499, "The client left.") from error
            raise
        if shown["columns"]:
            return Json(shown)
        upload.release()  # it stays if the page comes back for it, to try other reading options
        return Json(shown | (shown["problem"] or {}), 422)

    @router.post("/{key}/preview")
    async def preview_file(key: str, choices: ReadingChoices) -> Response:
        upload = uploads.get(key)
        return Json(await asyncio.to_thread(preview, upload, _with_defaults(choices, upload)))

    @router.post("/{key}")
    async def score_file(key: str, choices: ScoringChoices) -> Response:
        upload = uploads.get(key)
        uploads.start_scoring(upload, _with_defaults(choices, upload))
        return Json(status_of(upload), 202)

    @router.get("/{key}")
    async def file_status(key: str) -> Response:
        return Json(status_of(uploads.get(key)))

    @router.delete("/{key}/result", status_code=204)
    async def cancel_scoring(key: str) -> None:
        uploads.get(key).cancel_scoring()

    @router.get("/{key}/result")
    async def result(key: str) -> Response:
        path = uploads.get(key).scored().result
        return FileResponse(path, filename=path.name)

    @router.post("/{key}/rows")
    async def rows(key: str, wanted: RowFilter) -> Response:
        return Json(await asyncio.to_thread(find_rows, uploads.get(key).scored().rows_database, wanted))

    @router.get("/{key}/sample")
    async def sample(key: str) -> Response:
        upload = uploads.get(key)
        scored = upload.scored()
        with _refusing_bad_input(upload):
            drawn = await asyncio.to_thread(lambda: scored.sample)
        texts = [{"text": row.text, "context": row.context} for row in drawn]
        return Json({"id": fingerprint(texts), "rows": texts, "least_labels": LEAST_LABELS})

    @router.post("/{key}/labels")
    async def labelled_sheet(key: str, choices: ReportChoices) -> Response:
        upload = uploads.get(key)
        scored = upload.scored()
        path = scored.result.with_name("labels.csv")
        with _refusing_bad_input(upload):
            await asyncio.to_thread(lambda: write_labels(path, scored.sample, choices.labels))
        return FileResponse(path, filename=path.name)

    async def report_files(key: str, choices: ReportChoices | None) -> ReportFiles:
        upload = uploads.get(key)
        built = asyncio.wrap_future(uploads.report_task(upload, choices or upload.scored().choices).future)
        await asyncio.wait([built])
        with _refusing_bad_input(upload):
            if built.cancelled():
                raise DeadpanError("It was cancelled.")
            return built.result()

    @router.api_route("/{key}/report", methods=["GET", "POST"])
    async def report(key: str, choices: ReportChoices | None = None) -> Response:
        path = (await report_files(key, choices)).page
        return FileResponse(path, filename=path.name)

    @router.post("/{key}/follow-up")
    async def follow_up(key: str, choices: ReportChoices) -> Response:
        path = (await report_files(key, choices.model_copy(update={"follow_up": True}))).follow_up
        return FileResponse(path, filename=path.name)

    @router.delete("/{key}/report", status_code=204)
    async def cancel_report(key: str) -> None:
        uploads.get(key).cancel_report()

    @router.post("/{key}/release", status_code=204)
    async def release_file(key: str) -> None:
        uploads.get(key).release()

    @router.delete("/{key}", status_code=204)
    async def remove_file(key: str) -> None:
        uploads.remove(key)

    return router
