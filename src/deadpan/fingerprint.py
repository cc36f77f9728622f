"""A hash of settings and data, to tell whether saved progress belongs to the same job."""

import dataclasses
import hashlib
from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any

import msgspec


def _defaults(record: Any) -> dict[str, object]:
    """Each field of a struct or dataclass, with its default. A required field gets a marker that equals no value."""
    fields: Any = msgspec.structs.fields(record) if isinstance(record, msgspec.Struct) else dataclasses.fields(record)
    return {
        field.name: field.default_factory() if callable(field.default_factory) else field.default for field in fields
    }


def _without_defaults(value: Any) -> object:
    if isinstance(value, msgspec.Struct) or dataclasses.is_dataclass(value):
        changed = [name for name, default in _defaults(value).items() if getattr(value, name) != default]
        return {name: _without_defaults(getattr(value, name)) for name in changed}
    if isinstance(value, Mapping):
        return {name: _without_defaults(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_without_defaults, value))
    return ascii(fspath(value)) if isinstance(value, str | PathLike) else value  # a file name may not be valid UTF-8


def fingerprint(*values: object) -> str:
    """The SHA-256 of their canonical JSON.

    Fields that have their default are left out, so a later release can add a setting without changing any hash.
    """
    return hashlib.sha256(msgspec.json.encode(_without_defaults(values), order="sorted")).hexdigest()
