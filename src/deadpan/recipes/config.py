"""A training configuration file."""

from pathlib import Path
from typing import Any

import msgspec

from deadpan.corpora.mixture import Part
from deadpan.errors import DeadpanError


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    recipe: str | None = None
    notes: str = ""
    settings: dict[str, Any] = {}
    exclude: list[str] = []
    train: list[Part] = []
    development: list[Part] = []


def read_config(path: Path) -> Config:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=Config)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DeadpanError(f"The configuration {path} is not valid: {error}.") from error
