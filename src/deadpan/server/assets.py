"""The files of the web page."""

from pathlib import Path

from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import FileResponse

_FOLDER = Path(__file__).parent / "static"
# Starlette would ask the system, and Windows may call a script text/plain, which browsers refuse to run.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


def add_asset_routes(app: FastAPI) -> None:
    assets = {path.name: path for path in _FOLDER.iterdir() if path.suffix in _MEDIA_TYPES}

    @app.api_route("/static/{name}", methods=["GET", "HEAD"], include_in_schema=False)
    async def asset(name: str) -> Response:
        if name not in assets:
            raise HTTPException(404)
        return FileResponse(assets[name], media_type=_MEDIA_TYPES[assets[name].suffix])

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return await asset("index.html")
