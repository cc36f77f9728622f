"""Closing connections on which a client keeps the server waiting."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE_SECONDS = 20.0
_SHARE_WHEN_STOPPING = 0.25
_CHECKS = 20  # in that time


class TimedConnection(HttpToolsProtocol):
    """Uvicorn times only the pause between requests. This also times headers, and a client that stops reading.

    The guard times a request's body, so that it can answer 408. Once the server is stopping, a body is timed here.
    """

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._stopping = False
        self._checks_left = _CHECKS
        self._last_state: object = None
        self._check()

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def shutdown(self) -> None:
        self._stopping = True
        self._checks_left = round(_CHECKS * _SHARE_WHEN_STOPPING)
        super().shutdown()

    def _check(self) -> None:
        self._next_check: asyncio.TimerHandle = self.loop.call_later(PATIENCE_SECONDS / _CHECKS, self._check)
        unsent = self.transport.get_write_buffer_size()
        answering = self.cycle is not None and not self.cycle.response_complete
        waiting = unsent > 0 or not answering or (self._stopping and self.cycle.more_body)
        state = (self.cycle, unsent)  # it changes when a request begins, or the client takes part of an answer
        advanced = state != self._last_state
        self._last_state = state
        if not self._stopping and (advanced or not waiting):
            self._checks_left = _CHECKS
        elif waiting:
            self._checks_left -= 1
        if self._checks_left <= 0:
            self.transport.abort()  # close() would wait for the client to read what is unsent
