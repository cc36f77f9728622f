"""Finding columns by name."""

import re
from collections.abc import Sequence

from deadpan.errors import DeadpanError, option_of, quoted
from deadpan.text.folding import folded

_TEXT_NAMES = {"text", "comment", "tweet", "review", "body", "message", "feedback", "sentence", "utterance", "verbatim"}
# These often describe something else, so they count only where none of the above is present.
_WEAK_TEXT_NAMES = {"content", "description", "post", "response", "reply", "headline", "answer", "remark", "caption"}
_QUALIFIERS = {"customer", "user", "client", "full", "raw", "original", "ticket", "email", "product", "free", "open"}
_COMPOUND = re.compile(f"(?:(?:{'|'.join(_TEXT_NAMES | _WEAK_TEXT_NAMES | _QUALIFIERS)})s?)+")


def squashed(name: str) -> str:
    """'reviewText', 'Review text' and 'REVIEW_TEXT' all give 'reviewtext'."""
    return re.sub(r"[ _./-]", "", folded(name))


def text_name_strength(name: str) -> int:
    """2 for a usual name of a text column, 1 for a possible one, else 0."""
    if len(name) > 60 or not _COMPOUND.fullmatch(letters := squashed(name)):
        return 0
    stem = letters.removesuffix("s")
    if stem.endswith(tuple(_TEXT_NAMES)):
        return 2
    if stem.endswith(tuple(_WEAK_TEXT_NAMES)):
        return 2 if stem.startswith(tuple(_TEXT_NAMES)) else 1
    return 0


def same_name(one: str, other: str) -> bool:
    return folded(one) == folded(other)


def find_column(columns: Sequence[str], name: str, flag: str) -> int:
    found = [index for index, column in enumerate(columns) if column == name] or [
        index for index, column in enumerate(columns) if same_name(column, name)
    ]
    if len(found) > 1:
        raise DeadpanError(f"{len(found)} columns are named {name!r}. Rename all but the one that {flag} should take.")
    if not found:
        raise DeadpanError(
            f"There is no column {name!r} for {flag}. The columns are: {quoted(columns, 50)}.", option=option_of(flag)
        )
    return found[0]


def find_text_columns(columns: Sequence[str], names: Sequence[str]) -> list[int]:
    if names:
        return [find_column(columns, name, "--text-column") for name in names]
    strengths = [text_name_strength(column) for column in columns]
    best = max(strengths, default=0)
    found = [index for index, strength in enumerate(strengths) if strength == best > 0]
    if len(found) == 1:
        return found
    if found:
        cause = f"Several columns could hold the text: {quoted(columns[index] for index in found)}"
        hint = "Repeat the flag to join columns."
    else:
        cause = "No column has a usual name for text"
        hint = "If the file has one text per line and no header, give --input-format txt."
    raise DeadpanError(
        f"{cause}. Choose with --text-column. The columns are: {quoted(columns, 50)}. {hint}", option="text_column"
    )
