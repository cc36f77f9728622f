"""A training configuration file, and the mixture file that it may name."""

from pathlib import Path
from typing import Any, TypeVar

import msgspec

from deadpan.corpora.mixture import Mixture
from deadpan.errors import DeadpanError

Content = TypeVar("Content")


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    recipe: str | None = None
    settings: dict[str, Any] = {}
    mixture: str | None = None  # a path from this file


def _read(path: Path, kind: type[Content]) -> Content:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DeadpanError(f"The configuration {path} is not valid: {error}.") from error


def read_config(path: Path | None) -> tuple[Config, Mixture | None]:
    if path is None:
        return Config(), None
    config = _read(path, Config)
    return config, _read(path.parent / config.mixture, Mixture) if config.mixture else None
