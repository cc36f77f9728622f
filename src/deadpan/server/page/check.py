"""The route that puts one text's verdict in words."""

import asyncio

from fastapi import APIRouter, HTTPException, Response

from deadpan.detector import Prediction
from deadpan.insight import verdict
from deadpan.insight.explanations import marked_pieces
from deadpan.insight.language import is_foreign
from deadpan.server.batcher import Batcher, Options
from deadpan.server.page.choices import TextChoices
from deadpan.server.responses import Json
from deadpan.text import MAX_CHARACTERS
from deadpan.text.inputs import own_words


def _describe(choices: TextChoices, prediction: Prediction, threshold: float) -> dict[str, object]:
    probability, flagged = prediction.probability, bool(prediction.sarcastic)
    if probability is None:
        raise HTTPException(422, f"The text is blank or too long. Give one of 1 to {MAX_CHARACTERS:,} characters.")
    [words] = own_words([choices.text]) if choices.strip_quotes else [choices.text]
    # Some word always raises the score. In a sincere text, marking it would suggest a reason that isn't one.
    spans, cues, sentences = (prediction.spans, prediction.cues, prediction.sentences) if flagged else ((), (), ())
    return {
        "headline": verdict.headline(probability, flagged),
        "meaning": verdict.meaning(probability, threshold),
        "flagged": flagged,
        "probability": probability,
        "threshold": threshold,
        "pieces": marked_pieces(choices.text, spans or ()),
        "cues": cues,
        "sentences": verdict.sentence_chances(choices.text, sentences or ()),
        "sentiment": verdict.sentiment_in_words(prediction.literal_sentiment or 0, prediction.intended_sentiment or 0),
        "warning": verdict.FOREIGN_WARNING if is_foreign(words) else None,
    }


def check_routes(batcher: Batcher, threshold: float) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.post("/page/check")
    async def check(choices: TextChoices) -> Response:
        options = Options(explain=True, sentiment=True, strip_quotes=choices.strip_quotes)
        work, _ = batcher.submit([choices.text], [choices.context], options)
        [prediction] = await work.answer
        return Json(await asyncio.to_thread(_describe, choices, prediction, threshold))

    return router
