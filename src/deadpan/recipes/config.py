"""A training configuration file, and the mixture file that it may name."""

import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from deadpan.corpora.parts import Mixture
from deadpan.errors import DeadpanError

Content = TypeVar("Content")


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    recipe: str | None = None
    settings: dict[str, Any] = {}
    mixture: str | None = None  # a path from this file


def read_toml(path: Path, kind: type[Content]) -> Content:
    try:
        return msgspec.toml.decode(path.read_text("utf-8-sig"), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise DeadpanError(f"The configuration {path} is not valid: {error}.") from error


def read_mixture(path: Path) -> Mixture:
    return read_toml(path, Mixture).located_in(path.parent)


def read_config(path: Path | None) -> tuple[Config, Mixture | None]:
    if path is None:
        return Config(), None
    config = read_toml(path, Config)
    return config, read_mixture(path.parent / config.mixture) if config.mixture else None


def parse_assignments(assignments: list[str]) -> dict[str, object]:
    """Of the form NAME=VALUE. A list or a table is written as in TOML."""
    settings: dict[str, object] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise DeadpanError(f"--set takes NAME=VALUE, such as seed=1, not {assignment!r}.")
        try:
            settings[name] = tomllib.loads(f"value = {value}")["value"] if value.startswith(("[", "{")) else value
        except tomllib.TOMLDecodeError as error:
            raise DeadpanError(f'--set {name} takes TOML, such as [1, 2] or ["R", "S"]: {error}.') from error
    return settings
