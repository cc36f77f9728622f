"""The values that cells hold, and how they are spelled in formats that lack their type."""

import base64
import json
import math
import re
from dataclasses import dataclass
from datetime import date, time
from decimal import Decimal, InvalidOperation
from enum import Enum
from typing import Self


class Absent(Enum):
    """A key that a JSON record lacks, as against one that is null."""

    KEY = 0


class JsonNumber(float):
    """A number that remembers its spelling, since a float would lose digits of a long one."""

    literal: str

    def __new__(cls, literal: str) -> Self:
        number = super().__new__(cls, literal)
        number.literal = literal
        return number

    def __getnewargs__(self) -> tuple[str]:  # type: ignore[override]
        return (self.literal,)


@dataclass(frozen=True, slots=True)
class Formatted:
    """A workbook's number or date with the format that displays it."""

    value: object
    number_format: str


def plain(value: object) -> object:
    """The value without its format, unless the format gives it leading zeros, as for an id."""
    if not isinstance(value, Formatted):
        return None if value is Absent.KEY else value
    if type(value.value) is int and re.fullmatch("00+", value.number_format):
        return str(value.value).zfill(len(value.number_format))
    return value.value


def is_blank(value: object) -> bool:
    return not value.strip() if isinstance(value, str) else value is None or value is Absent.KEY


def nested_fields(record: dict[str, object], prefix: str = "") -> dict[str, object]:
    """The values inside a record's objects, by their dotted paths: {"a": {"b": 1}, "c": 2} gives {"a.b": 1}."""
    fields: dict[str, object] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            fields |= nested_fields(value, f"{prefix}{key}.")
        elif prefix:
            fields[prefix + key] = value
    return fields


def exact_float(number: int | float | Decimal) -> float | None:
    """The number as a float, or None if that would lose digits."""
    if isinstance(number, float) and not isinstance(number, JsonNumber):
        return number
    try:
        exact = Decimal(number.literal if isinstance(number, JsonNumber) else number)
    except InvalidOperation:  # an exponent too large even for a Decimal
        return None
    nearest = float(exact)
    return nearest if exact.is_nan() or Decimal(repr(nearest)) == exact else None


def to_text(value: object) -> str:
    if isinstance(value, str):
        return value
    value = plain(value)
    match value:
        case None:
            return ""
        case bool():
            return "true" if value else "false"
        case JsonNumber():
            return value.literal
        case Decimal():
            return f"{value:f}"
        case date() | time():
            return str(value)
        case bytes():
            return base64.b64encode(value).decode()
        case dict() | list() | tuple():
            return to_json(value)
    return str(value)


_json_scalar = json.JSONEncoder(ensure_ascii=False).encode


def to_json(value: object) -> str:
    value = plain(value)
    match value:
        case JsonNumber():
            return value.literal
        case float() if not math.isfinite(value):  # JSON has no such numbers
            return "null" if math.isnan(value) else f'"{value}"'
        case None | str() | int() | float():
            return _json_scalar(value)
        case Decimal():
            return to_text(value)
        case dict():
            return "{" + ", ".join(f"{_json_scalar(to_text(k))}: {to_json(v)}" for k, v in value.items()) + "}"
        case list() | tuple():
            return "[" + ", ".join(map(to_json, value)) + "]"
    return _json_scalar(to_text(value))
