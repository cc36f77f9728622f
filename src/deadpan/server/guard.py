"""What every request passes before a route sees it: the token, and limits on its body."""

import asyncio
import secrets
import time

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deadpan.server.metrics import Metrics
from deadpan.server.responses import Json, busy
from deadpan.server.settings import Settings

UPLOAD_PATH = "/page/files"

_OPEN_PATHS = ("/", "/healthz", "/openapi.json")
_SILENT_SECONDS = 20
_BODIES_HELD = 32  # of the largest size
_SMALL_BODY = 16 << 10
_HEADERS = [
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-store"),
    # A report opened from the page inherits this, and needs its inline styles.
    (
        b"content-security-policy",
        b"default-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    ),
]


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics) -> None:
        self._app = app
        self._settings = settings
        self._metrics = metrics
        self._bytes_held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        start, status = time.perf_counter(), 500
        is_upload = scope["path"] == UPLOAD_PATH  # it goes to disk, and isn't held
        limit = self._settings.max_file_bytes if is_upload else self._settings.max_body_bytes
        received = held = 0
        complete = False

        async def limited_receive() -> Message:
            nonlocal received, held, complete
            try:
                async with asyncio.timeout(None if complete else _SILENT_SECONDS):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The body stopped arriving.", {"Connection": "close"}) from None
            complete = not message.get("more_body")
            if (received := received + len(message.get("body", b""))) > limit:
                raise _too_large(limit)
            if not is_upload and received > _SMALL_BODY:
                self._bytes_held, held = self._bytes_held + received - held, received
                if self._bytes_held > _BODIES_HELD * limit:
                    raise busy("Too many large requests are under way.")
            return message

        async def counted_send(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        try:
            if refusal := self._refusal(scope, limit):
                await Json({"detail": refusal.detail}, refusal.status_code, refusal.headers)(
                    scope, receive, counted_send
                )
            else:
                await self._app(scope, limited_receive, counted_send)
        finally:
            self._bytes_held -= held
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - start)

    def _refusal(self, scope: Scope, limit: int) -> HTTPException | None:
        headers = Headers(scope=scope)
        if (token := self._settings.token) and scope["path"] not in _OPEN_PATHS and not _is_asset(scope["path"]):
            scheme, _, given = headers.get("authorization", "").partition(" ")
            if scheme.lower() != "bearer" or not secrets.compare_digest(
                given.strip().encode("latin-1"), token.encode()
            ):
                return HTTPException(
                    401, "Send the token as: Authorization: Bearer TOKEN", {"WWW-Authenticate": "Bearer"}
                )
        return _too_large(limit) if int(headers.get("content-length", 0)) > limit else None


def _is_asset(path: str) -> bool:
    return path.startswith("/static/")


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"The body is over this server's limit of {limit:,} bytes. Send it in parts.")
