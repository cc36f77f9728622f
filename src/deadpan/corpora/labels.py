"""Labels as people spell them."""

import re
from collections.abc import Iterable, Sequence

from deadpan.errors import DeadpanError, quoted
from deadpan.stats.odds import Labels
from deadpan.tables.columns import find_column, squashed
from deadpan.tables.values import to_text
from deadpan.text.folding import folded
from deadpan.text.inputs import is_missing

_SARCASTIC = ("sarcastic", "sarcasm", "sarc", "ironic", "irony")
_SPELLINGS = (
    dict.fromkeys(("true", "t", "yes", "y", *_SARCASTIC), True)
    | dict.fromkeys(("false", "f", "no", "n", "not", "sincere", "literal", "plain", "regular", "normal"), False)
    | {negation + word: False for negation in ("not", "non", "no") for word in _SARCASTIC}
)
_COLUMN_NAMES = {"label", "labels", "class", "target", *_SARCASTIC, "issarcastic", "issarcasm", "sarcasmlabel"}


def parse_labels(values: Iterable[object], rows_before: int = 0) -> list[bool | None]:
    """None for a blank label."""
    parsed: list[bool | None] = []
    unknown: dict[str, int] = {}
    for row, value in enumerate(values, rows_before + 1):
        text = "" if is_missing(value) else to_text(value).strip()
        number = re.fullmatch(r"([01])(?:[.,]0+)?", text)
        if number:
            parsed.append(number[1] == "1")
        else:
            parsed.append(_SPELLINGS.get(squashed(text)))
            if text and parsed[-1] is None:
                unknown.setdefault(text, row)
    if unknown:
        raise DeadpanError(
            f"Unknown labels: {quoted(unknown, 5)}, first in data row {min(unknown.values()):,}. "
            "Use 1 or 0, true or false, yes or no, sarcastic or not. "
            "Or name the one that means sarcastic with --sarcastic-label.",
            option="sarcastic_label",
        )
    return parsed


def apply_sarcastic_label(values: Iterable[object], sarcastic_label: str | None) -> list[object]:
    """True where a value is `sarcastic_label`, False for the one other value, and None for a blank.

    With no `sarcastic_label` the values stay as they are, for `parse_labels` to read.
    """
    if sarcastic_label is None:
        return list(values)
    keys = [_label_key(value) for value in values]
    sarcastic = _label_key(sarcastic_label)
    found = [key for key in dict.fromkeys(keys) if key]
    if len(set(found) - {sarcastic}) > 1:
        raise DeadpanError(
            f"--sarcastic-label {sarcastic_label!r} needs labels that are either that or one other value, "
            f"but they are: {quoted(found, 6)}.",
            option="sarcastic_label",
        )
    return [key == sarcastic if key else None for key in keys]


def _label_key(value: object) -> str:
    """The same for 'Yes' and 'yes', and for 1, '+1' and '1.0'. Empty for a blank."""
    text = "" if is_missing(value) else folded(to_text(value)).strip()
    whole_number = re.fullmatch(r"\+?(-?\d+)(?:[.,]0+)?", text)
    return whole_number[1] if whole_number else text


def find_label_column(columns: Sequence[str], name: str | None) -> int:
    if name:
        return find_column(columns, name, "--label-column")
    found = [index for index, column in enumerate(columns) if squashed(column).rstrip("?") in _COLUMN_NAMES]
    if len(found) != 1:
        cause = "Several columns could hold the labels" if found else "No column has a usual name for labels"
        raise DeadpanError(
            f"{cause}. Choose with --label-column. The columns are: {quoted(columns, 50)}.", option="label_column"
        )
    return found[0]


def require_both_classes(labels: Labels, purpose: str) -> None:
    if not len(labels):
        raise DeadpanError(f"Too few rows: none has both a text and a label. {purpose} needs some of each class.")
    if labels.all() or not labels.any():
        kind = "sarcastic" if labels.any() else "not sarcastic"
        raise DeadpanError(
            f"There is only one class: all {len(labels):,} rows are {kind}. {purpose} needs both classes."
        )
