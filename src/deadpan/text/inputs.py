"""Checking the texts and contexts that a caller gives."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import NamedTuple

from deadpan.errors import DeadpanError
from deadpan.text import MAX_CHARACTERS, PIPELINE_VERSION
from deadpan.text.pipelines import PIPELINES, Pipeline
from deadpan.text.quotes import without_quotes


def as_list(values: Iterable[object], name: str) -> list[object]:
    # Iterating over any of these would give characters, keys or column names.
    if (
        isinstance(values, str | bytes | Mapping | set)
        or hasattr(values, "columns")
        or not isinstance(values, Iterable)
    ):
        hint = " For one text, use deadpan.detect." if isinstance(values, str) and name == "texts" else ""
        raise DeadpanError(f"{name} must be a list or a column, not a {type(values).__name__}.{hint}")
    return list(values.to_pylist() if hasattr(values, "to_pylist") else values)  # Arrow would yield its own scalars


def is_missing(value: object) -> bool:
    """None, or what data frames put in its place."""
    return (
        value is None or type(value).__name__ in ("NAType", "NaTType") or (isinstance(value, Real) and value != value)
    )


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


def own_words(texts: list[str]) -> list[str]:
    """Without quotes and signatures. A text over the limit is left to be refused."""
    return [text if len(text) > MAX_CHARACTERS else without_quotes(text) for text in texts]


class Prepared(NamedTuple):
    """The texts that can be scored, normalised, and where they stood among those given."""

    given: int
    positions: list[int]
    originals: list[str]  # not normalised, but with quotes blanked if that was asked
    texts: list[str]
    contexts: list[str]
    tagged: list[bool]


def prepare(
    texts: Iterable[object],
    contexts: Iterable[object] | None,
    strip_quotes: bool = False,
    pipeline: Pipeline = PIPELINES[PIPELINE_VERSION],
) -> Prepared:
    """Checks and normalises a caller's texts. Training takes the newest pipeline, and a saved model gives its own."""
    given = as_strings(texts, "texts")
    if strip_quotes:
        given = own_words(given)
    parents = [""] * len(given) if contexts is None else as_strings(contexts, "contexts")
    check_same_length(given, parents, "contexts")
    positions = [position for position, text in enumerate(given) if len(text) <= MAX_CHARACTERS and text.strip()]
    originals = [given[position] for position in positions]
    normalised = list(map(pipeline.normalise, originals))
    return Prepared(
        len(given),
        positions,
        originals,
        [result.text for result in normalised],
        [parents[position] and pipeline.normalise_context(parents[position]) for position in positions],
        [result.tagged for result in normalised],
    )
