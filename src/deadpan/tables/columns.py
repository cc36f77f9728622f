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


def is_question(name: str) -> bool:
    """As a survey's column is named, such as "What did you think?"."""
    return name.rstrip().endswith("?") and " " in name.strip() and len(name) <= 500


def same_name(one: str, other: str) -> bool:
    return folded(one) == folded(other)


def find_column(columns: Sequence[str], name: str, flag: str) -> int:
    """The index of the column with that name, in any letter case. `flag` is how the user gave the name."""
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
