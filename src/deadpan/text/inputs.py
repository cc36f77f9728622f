"""Checking the texts and contexts that a caller gives."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from deadpan.errors import DeadpanError
from deadpan.text import MAX_CHARACTERS
from deadpan.text.normalise import normalise
from deadpan.text.passages import normalise_context


def as_list(values: Iterable[object], name: str) -> list[object]:
    # Iterating over any of these would give characters, keys or column names.
    if (
        isinstance(values, str | bytes | Mapping | set)
        or hasattr(values, "columns")
        or not isinstance(values, Iterable)
    ):
        hint = " For one text, use deadpan.detect." if isinstance(values, str) and name == "texts" else ""
        raise DeadpanError(f"{name} must be a list or a column, not a {type(values).__name__}.{hint}")
    return list(values)


def is_missing(value: object) -> bool:
    """None, or what data frames put in its place."""
    return value is None or type(value).__name__ == "NAType" or (isinstance(value, float) and value != value)


def as_strings(values: Iterable[object], name: str) -> list[str]:
    """A missing value becomes ""."""
    strings = []
    for position, value in enumerate(as_list(values, name)):
        if not isinstance(value, str) and not is_missing(value):
            raise DeadpanError(f"{name}[{position}] is of type {type(value).__name__}. Give a string or None.")
        strings.append(value if isinstance(value, str) else "")
    return strings


def check_same_length(texts: list[str], others: list[str] | list[object], name: str) -> None:
    if len(others) != len(texts):
        raise DeadpanError(f"There are {len(texts):,} texts but {len(others):,} {name}. Give one for each text.")


class Prepared(NamedTuple):
    """The texts that can be scored, normalised, and where they stood among those given."""

    given: int
    positions: list[int]
    texts: list[str]
    contexts: list[str]
    tagged: list[bool]


def prepare(texts: Iterable[object], contexts: Iterable[object] | None) -> Prepared:
    given = as_strings(texts, "texts")
    parents = [""] * len(given) if contexts is None else as_strings(contexts, "contexts")
    check_same_length(given, parents, "contexts")
    positions = [position for position, text in enumerate(given) if len(text) <= MAX_CHARACTERS and text.strip()]
    normalised = [normalise(given[position]) for position in positions]
    return Prepared(
        len(given),
        positions,
        [result.text for result in normalised],
        [parents[position] and normalise_context(parents[position]) for position in positions],
        [result.tagged for result in normalised],
    )
