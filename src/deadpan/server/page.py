"""The routes behind the web page's file form. They serve that page alone and are no part of the API."""

import asyncio
from contextlib import suppress
from dataclasses import asdict, replace

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse
from pydantic import BaseModel, ConfigDict
from starlette.requests import ClientDisconnect

from deadpan.errors import DeadpanError
from deadpan.reports.request import ReportRequest
from deadpan.scoring import request as scoring
from deadpan.server.guard import UPLOAD_PATH
from deadpan.server.responses import Json
from deadpan.server.uploads import Upload, Uploads
from deadpan.tables.columns import find_text_columns
from deadpan.tables.reading import open_table
from deadpan.tables.table import ReadOptions


class Choices(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    text_column: str
    context_column: str | None = None
    by: str | None = None
    time_column: str | None = None
    rating_column: str | None = None
    explain: bool = False
    sentiment: bool = False
    strip_quotes: bool = False
    escape_formulas: bool = True


def _describe_columns(upload: Upload) -> dict[str, object]:
    with open_table(str(upload.source), upload.reading) as (table, _):
        guess = None
        with suppress(DeadpanError):
            guess = table.columns[find_text_columns(table.columns, ())[0]]
        return {"columns": table.columns, "text_column": guess, "ending": upload.result.suffix}


def add_page_routes(app: FastAPI, uploads: Uploads) -> None:
    @app.post(UPLOAD_PATH, include_in_schema=False)
    async def receive_file(request: Request, name: str, encoding: str = "", sheet: str = "") -> Response:
        # A page of another site can't send this type without the server's leave.
        if request.headers.get("content-type") != "application/octet-stream":
            raise HTTPException(415, "Send the file as application/octet-stream.")
        try:
            key, upload = uploads.create(name[-255:], encoding or None, sheet or None)
        except DeadpanError as error:
            raise HTTPException(422, str(error)) from error
        try:
            with upload.source.open("wb") as file:
                async for chunk in request.stream():
                    file.write(chunk)
            return Json({"key": key} | await asyncio.to_thread(_describe_columns, upload))
        except BaseException as error:
            uploads.remove(key)
            if isinstance(error, DeadpanError | ClientDisconnect):
                raise HTTPException(422, upload.describe(error)) from error
            raise

    @app.post(UPLOAD_PATH + "/{key}", include_in_schema=False)
    async def score_file(key: str, choices: Choices) -> Response:
        upload = uploads.get(key)
        request = scoring.Request(
            replace(upload.reading, text_columns=[choices.text_column]),
            choices.context_column,
            choices.strip_quotes,
            "flagged" if choices.explain else False,
            choices.sentiment,
            escape_formulas=choices.escape_formulas,
        )
        by = [choices.by] if choices.by else []
        uploads.start(
            upload, request, ReportRequest(ReadOptions(), by, choices.time_column, None, choices.rating_column)
        )
        return Json(asdict(upload.status), 202)

    @app.get(UPLOAD_PATH + "/{key}", include_in_schema=False)
    async def file_status(key: str) -> Response:
        return Json(asdict(uploads.get(key).status))

    @app.get(UPLOAD_PATH + "/{key}/{part}", include_in_schema=False)
    async def file_part(key: str, part: str) -> Response:
        upload = uploads.get(key)
        path = {"result": upload.result, "report": upload.report}.get(part)
        if upload.status.stage != "done" or not path or not path.exists():
            raise HTTPException(404, "There is no such result yet.")
        return FileResponse(path, filename=path.name)

    @app.delete(UPLOAD_PATH + "/{key}", include_in_schema=False)
    async def remove_file(key: str) -> Response:
        uploads.remove(key)
        return Response(status_code=204)
