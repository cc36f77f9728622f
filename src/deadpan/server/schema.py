"""What the API takes and gives."""

from pydantic import BaseModel, ConfigDict, Field


class PredictRequest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    texts: list[str | None] = Field(fail_fast=True, examples=[["Oh good, another outage."]])
    contexts: list[str | None] | None = Field(None, description="What each text replies to. As many as the texts.")
    explain: bool = False
    sentiment: bool = False
    strip_quotes: bool = Field(False, description="Leave out quoted replies and signatures.")


class Prediction(BaseModel):
    """Fields that were asked for are null for a text that is blank or too long. The others are absent."""

    probability: float | None
    sarcastic: bool | None
    spans: list[tuple[int, int, float]] | None = Field(None, description="Start, end and weight, in code points.")
    cues: list[str] | None = None
    passage: str | None = None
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
