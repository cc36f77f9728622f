"""The routes of the API."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from fastapi.security import HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from deadpan import __version__
from deadpan.detector import Detector, Prediction, model_of
from deadpan.server import schema
from deadpan.server.assets import add_asset_routes
from deadpan.server.batcher import Batcher, Options
from deadpan.server.guard import Guard
from deadpan.server.metrics import Metrics
from deadpan.server.page.check import check_routes
from deadpan.server.page.routes import FileRefusal, answer_file_refusal, file_routes
from deadpan.server.page.uploads import Uploads
from deadpan.server.responses import Json
from deadpan.server.settings import Settings
from deadpan.text import MAX_CHARACTERS

_REFUSALS = {
    400: "The body can't be read.",
    401: "The token is missing or wrong.",
    403: "The Host or Origin header names another site.",
    408: "The body arrived too slowly.",
    413: "The body or the number of texts is over the limit.",
    422: "The request doesn't fit the schema, or its contexts and texts differ in number.",
    503: "The queue is full. Retry-After says how many seconds to wait.",
}

# Declared by hand, since FastAPI would give a refusal the media type of its route's success.
_JSON_401 = {
    "description": _REFUSALS[401],
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}},
}


def _refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": schema.Refusal, "description": _REFUSALS[status]} for status in statuses}


async def _invalid(request: Request, error: Exception) -> Response:
    """FastAPI's own answer repeats the input, which may be huge or not encodable."""
    assert isinstance(error, RequestValidationError)
    first = error.errors()[0]
    place = ".".join(str(part)[:50] for part in first["loc"])
    as_json = "json" in request.headers.get("content-type", "")
    return Json(
        {"detail": f"{place}: {first['msg']}.{'' if as_json else ' Send Content-Type: application/json.'}"}, 422
    )


def _answers(predictions: list[Prediction], options: Options) -> list[dict[str, object]]:
    names = ["probability", "sarcastic"]
    names += ["spans", "cues", "passage", "sentences"] * options.explain
    names += ["literal_sentiment", "intended_sentiment"] * options.sentiment
    return [{name: getattr(prediction, name) for name in names} for prediction in predictions]


async def _unless_abandoned(request: Request, answer: asyncio.Future[list[Prediction]]) -> None:
    """After the body, the only message that can come is that the client has gone."""
    gone = asyncio.ensure_future(request.receive())
    await asyncio.wait([answer, gone], return_when=asyncio.FIRST_COMPLETED)  # type: ignore[type-var]
    gone.cancel()
    if answer.cancel():
        raise HTTPException(499, "The client left.")


def create_app(detector: Detector, settings: Settings) -> FastAPI:
    # Clients learn the model's name, not where it lies.
    detector = Detector(Path(detector.name).name or "model", model_of(detector))
    metrics = Metrics()
    batcher = Batcher(detector, settings.max_queue, settings.merge, metrics.batch.observe)
    metrics.queued.set_function(lambda: len(batcher))
    uploads = Uploads(detector, settings.max_file_bytes)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with uploads.in_use():
            yield

    # FastAPI's documentation pages load scripts from other hosts, so they are off.
    app = FastAPI(title="Deadpan", version=__version__, docs_url=None, redoc_url=None, lifespan=lifespan)
    app.add_middleware(Guard, settings, metrics)
    app.add_exception_handler(RequestValidationError, _invalid)
    app.add_exception_handler(FileRefusal, answer_file_refusal)
    # The guard checks the token. This puts it in the schema.
    secured = [Depends(HTTPBearer(auto_error=False))] if settings.token else []

    @app.post(
        "/v1/predict", response_model=schema.PredictResponse, responses=_refusals(*_REFUSALS), dependencies=secured
    )
    async def predict(body: schema.PredictRequest, request: Request) -> Response:
        """A prediction for each text, in order."""
        texts = body.texts
        contexts = [None] * len(texts) if body.contexts is None else body.contexts
        if len(texts) > settings.max_texts:
            raise HTTPException(413, f"A request may hold {settings.max_texts:,} texts, not {len(texts):,}.")
        if len(contexts) != len(texts):
            raise HTTPException(422, f"There are {len(texts):,} texts but {len(contexts):,} contexts.")
        options = Options(body.explain, body.sentiment, body.strip_quotes, body.threshold, body.base_rate)
        work, large = batcher.submit(texts, list(contexts), options)
        if large:
            await _unless_abandoned(request, work.answer)
        predictions = await work.answer
        metrics.texts.inc(len(predictions))
        metrics.flagged.inc(sum(bool(prediction.sarcastic) for prediction in predictions))
        return Json({"model": detector.name, "predictions": _answers(predictions, options)})

    @app.get("/v1/model", responses=_refusals(401), dependencies=secured)
    async def model() -> schema.ModelInformation:
        """The model that answers, and this server's limits."""
        return schema.ModelInformation(
            model=detector.name,
            recipe=model_of(detector).manifest.recipe,
            threshold=detector.threshold,
            base_rate=detector.base_rate,
            checksums=model_of(detector).manifest.files,
            deadpan_version=__version__,
            limits=schema.Limits(
                texts=settings.max_texts,
                body_bytes=settings.max_body_bytes,
                file_bytes=settings.max_file_bytes,
                text_characters=MAX_CHARACTERS,
            ),
        )

    @app.get("/healthz")
    async def health() -> schema.Health:
        """Answers once the model is loaded. It needs no token."""
        return schema.Health(status="ok")

    @app.get("/metrics", response_class=PlainTextResponse, responses={401: _JSON_401}, dependencies=secured)
    async def prometheus_metrics() -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    app.include_router(check_routes(batcher, detector.threshold))
    app.include_router(file_routes(uploads))
    add_asset_routes(app)
    return app
