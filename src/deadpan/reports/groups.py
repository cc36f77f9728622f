"""Dividing a file's rows by the values of a column."""

from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from deadpan.errors import DeadpanError
from deadpan.tables.values import to_text
from deadpan.text.folding import folded

MAX_GROUPS = 100_000
SHOWN_GROUPS = 20

_NAME_START, _NAME_END = 120, 60


def _shortened(name: str) -> str:
    """Long names, such as links, often differ only at the end, so both ends are kept."""
    if len(name) <= _NAME_START + _NAME_END:
        return name or "(blank)"
    return f"{name[:_NAME_START]}…{name[-_NAME_END:]}"


class GroupColumn:
    """Values that read the same are one group."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._numbers: dict[int, int] = {}
        self._names: list[str] = []
        self._groups = array("i")

    def add(self, values: Iterable[object]) -> None:
        texts = list(map(to_text, values))
        numbers = {text: self._number_of(text.strip()) for text in dict.fromkeys(texts)}
        self._groups.extend(numbers[text] for text in texts)
        if len(self._names) > MAX_GROUPS:
            raise DeadpanError(
                f"Column {self.name!r} has over {MAX_GROUPS:,} values. Give --by one with fewer.", option="by"
            )

    def _number_of(self, name: str) -> int:
        number = self._numbers.setdefault(hash(folded(name)), len(self._names))
        if number == len(self._names):
            self._names.append(_shortened(name))
        return number

    def names(self) -> list[str]:
        """In order of first appearance. Names that shortening made equal are numbered."""
        copies: Counter[str] = Counter()
        names = []
        for name in self._names:
            copies[name] += 1
            names.append(name if copies[name] == 1 else f"{name} ({copies[name]})")
        return names

    def groups(self) -> NDArray[np.int32]:
        """Each row's index in `names()`."""
        return np.frombuffer(self._groups, dtype=np.int32)
