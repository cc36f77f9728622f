"""What to score, and which columns to add."""

from dataclasses import dataclass
from math import isfinite
from typing import Literal

from deadpan.errors import DeadpanError
from deadpan.llm.endpoint import Endpoint
from deadpan.tables.table import ReadOptions


@dataclass(frozen=True)
class SecondOpinionRequest:
    share: float  # of the scored rows, highest scores first
    endpoint: Endpoint


@dataclass(frozen=True)
class Request:
    reading: ReadOptions
    context_column: str | None = None
    strip_quotes: bool = False
    explain: bool | Literal["flagged"] = False
    sentiment: bool = False
    sentiment_column: str | None = None
    sentiment_range: tuple[float, float] | None = None
    prefix: str = ""
    escape_formulas: bool = False
    second_opinion: SecondOpinionRequest | None = None

    def __post_init__(self) -> None:
        ends = self.sentiment_range
        if ends and self.sentiment_column is None:
            raise DeadpanError(
                "--sentiment-column and --sentiment-range go together. Name the column that has that range.",
                option="sentiment_column",
            )
        if ends and (ends[0] == ends[1] or not isfinite(ends[1] - ends[0])):
            raise DeadpanError(
                "--sentiment-range takes two different numbers, as in --sentiment-range 0 1.", option="sentiment_range"
            )
