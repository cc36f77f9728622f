"""What every request passes before a route sees it: its site, the token, and limits on its body."""

import asyncio
import secrets
import time

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from deadpan.server import connections
from deadpan.server.hosts import foreign_header
from deadpan.server.metrics import Metrics
from deadpan.server.responses import Json, busy
from deadpan.server.settings import Settings

UPLOAD_PATH = "/page/files"

_OPEN_PATHS = ("/", "/healthz", "/openapi.json")
_LEAST_BYTES_A_SECOND = 5_000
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
            seconds_behind = max(time.perf_counter() - start - received / _LEAST_BYTES_A_SECOND, 0)
            try:
                async with asyncio.timeout(None if complete else connections.PATIENCE_SECONDS - seconds_behind):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "The body arrived too slowly.", {"Connection": "close"}) from None
            complete = not message.get("more_body")
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit)
            if not is_upload and received > _SMALL_BODY:
                self._bytes_held += received - held
                held = received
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
            refusal = self._refusal(scope, limit)
            if refusal:
                response = Json({"detail": refusal.detail}, refusal.status_code, refusal.headers)
                await response(scope, receive, counted_send)
            else:
                await self._app(scope, limited_receive, counted_send)
        finally:
            self._bytes_held -= held
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(route, status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - start)

    def _refusal(self, scope: Scope, limit: int) -> HTTPException | None:
        headers = Headers(scope=scope)
        allowed_hosts, token = self._settings.allowed_hosts, self._settings.token
        if allowed_hosts is not None:
            foreign = foreign_header(headers.get("host"), headers.get("origin"), allowed_hosts)
            if foreign:
                remedy = "If that site is your proxy, start the server with --allowed-host NAME."
                return HTTPException(403, f"The {foreign} header names another site. {remedy}")
        if token and not _is_open(scope["path"]) and not _carries_token(headers, token):
            return HTTPException(401, "Send the token as: Authorization: Bearer TOKEN", {"WWW-Authenticate": "Bearer"})
        return _too_large(limit) if int(headers.get("content-length", 0)) > limit else None


def _is_open(path: str) -> bool:
    return path in _OPEN_PATHS or path.startswith("/static/")


def _carries_token(headers: Headers, token: str) -> bool:
    scheme, _, given = headers.get("authorization", "").partition(" ")
    return scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode("latin-1"), token.encode())


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"The body is over this server's limit of {limit:,} bytes. Send it in parts.")
