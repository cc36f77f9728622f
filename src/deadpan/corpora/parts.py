"""The description of a mixture of corpora, as its TOML file gives it. docs/training.md explains the fields."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    """One corpus of a mixture."""

    name: str
    file: str
    text: str = "text"
    context: str | None = None
    label: str | None = None
    rephrase: str | None = None
    where: dict[str, list[str]] = {}
    format: str | None = None
    columns: list[str] = []
    literal_quotes: bool = False
    sentences: bool = False
    rows: Annotated[int, Meta(gt=0)] | None = None
    weight: Annotated[float, Meta(gt=0)] = 1.0
    holdout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    credit: str = ""
    own: bool = False
    share: str | None = None
    spans: str | None = None
    sentiment: str | None = None
    sentiment_range: tuple[float, float] = (-1.0, 1.0)
    sarcastic_sentiment: Annotated[float, Meta(ge=-1, le=1)] | None = None
    hashed_labels: str | None = None
    only_hashed: bool = False
    added_sentences: str | None = None
    base_rate: Annotated[float, Meta(gt=0, lt=1)] | None = None
    sarcastic_copies: Annotated[int, Meta(ge=1, le=100)] = 1
    padded: Annotated[float, Meta(ge=0, le=1)] = 0.0


class Mixture(Struct, frozen=True, forbid_unknown_fields=True):
    train: Annotated[list[Part], Meta(min_length=1)]
    development: list[Part] = []
    exclude: list[str] = []
    notes: str = ""
    unlabelled: list[Part] = []
    padding: list[str] = []
    origins: dict[str, str] = {}  # where the files that match each pattern come from

    def located_in(self, folder: Path) -> "Mixture":
        """With absolute paths for its own files, which are named from `folder`, where the mixture's file lies."""

        def absolute(path: str | None) -> str | None:
            return path and str((folder / path).resolve())

        def located(part: Part) -> Part:
            return replace(
                part,
                file=absolute(part.file) if part.own else part.file,
                hashed_labels=absolute(part.hashed_labels),
                added_sentences=absolute(part.added_sentences),
            )

        parts = {name: list(map(located, getattr(self, name))) for name in ("train", "development", "unlabelled")}
        return replace(self, **parts)
