"""What the API takes and gives."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, model_validator

from deadpan.errors import quoted

# Checking stops at the first bad item. A description of each of a million would take seconds and gigabytes.
Texts = Annotated[list[str | None], Field(fail_fast=True)]


class RequestBody(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="before")
    @classmethod
    def _stop_at_first_unknown_field(cls, body: object) -> object:
        for name in body if isinstance(body, dict) else ():
            if name not in cls.model_fields:
                raise ValueError(f"there is no field {quoted([name])}")
        return body


class PredictRequest(RequestBody):
    texts: Texts = Field(examples=[["Oh good, another outage."]])
    contexts: Texts | None = Field(None, description="What each text replies to. As many as the texts.")
    explain: bool = False
    sentiment: bool = False
    strip_quotes: bool = Field(False, description="Leave out quoted replies and signatures.")
    threshold: float | None = Field(None, ge=0, le=1, description="Flag from this probability up, not the server's.")
    base_rate: float | None = Field(
        None, gt=0, lt=1, description="The share of sarcasm that you expect. The threshold applies at this rate."
    )


class Prediction(BaseModel):
    """Fields that were asked for are null for a text that is blank or too long. The others are absent."""

    probability: float | None
    sarcastic: bool | None
    spans: list[tuple[int, int, float]] | None = Field(None, description="Start, end and weight, in code points.")
    cues: list[str] | None = None
    passage: str | None = None
    sentences: list[tuple[int, int, float]] | None = Field(
        None, description="Each sentence's start and end, in code points, and its probability."
    )
    literal_sentiment: float | None = None
    intended_sentiment: float | None = None


class PredictResponse(BaseModel):
    model: str
    predictions: list[Prediction]


class Limits(BaseModel):
    texts: int
    body_bytes: int
    file_bytes: int
    text_characters: int


class ModelInformation(BaseModel):
    model: str
    recipe: str
    threshold: float
    base_rate: float
    checksums: dict[str, str]
    deadpan_version: str
    limits: Limits


class Health(BaseModel):
    status: str


class Refusal(BaseModel):
    detail: str
