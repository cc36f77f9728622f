"""JSON answers, and refusals."""

import json
from typing import Any

from fastapi import HTTPException
from fastapi.responses import JSONResponse


class Json(JSONResponse):
    def render(self, content: Any) -> bytes:
        return json.dumps(content, separators=(",", ":")).encode()  # as ASCII, which can spell a lone surrogate


def busy(cause: str, seconds: int = 1) -> HTTPException:
    return HTTPException(503, f"{cause} Try again shortly.", {"Retry-After": str(seconds)})
