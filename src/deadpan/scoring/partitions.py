"""The columns that Spark and Hive keep in folder names, as in reviews/shop=a/part-0.parquet."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from urllib.parse import unquote

from deadpan.tables.columns import same_name
from deadpan.tables.table import AddedColumn

_NULL = "__HIVE_DEFAULT_PARTITION__"


def partition_values(path: str) -> dict[str, str | None]:
    """From the folders named NAME=VALUE that lie directly above the file, outermost first."""
    found: list[tuple[str, str | None]] = []
    for folder in Path(path).parents:
        name, equals, value = folder.name.partition("=")
        if not name or not equals:
            break
        found.append((unquote(name), None if value == _NULL else unquote(value)))
    return dict(reversed(found))


class Partitions:
    """The partition columns of files that are joined into one output, less those that the files hold themselves."""

    def __init__(self, paths: Sequence[str], own_columns: Sequence[str]) -> None:
        by_path = {path: partition_values(path) for path in paths}
        names = dict.fromkeys(name for values in by_path.values() for name in values)
        self.columns: list[AddedColumn] = []
        self._values: dict[str, list[object]] = {path: [] for path in paths}
        for name in names:
            if not any(same_name(name, column) for column in own_columns):
                kind, values = _typed([by_path[path].get(name) for path in by_path])
                self.columns.append(AddedColumn(name, kind))
                for path, value in zip(by_path, values, strict=True):
                    self._values[path].append(value)

    def values(self, path: str) -> list[object]:
        """A file's value for each of `columns`."""
        return self._values[path]


def _typed(texts: list[str | None]) -> tuple[type[int | date | str], Sequence[object]]:
    """Whole numbers or dates where that changes no value's spelling, and else text."""
    present = [text for text in texts if text is not None]
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text) for text in present):
        return int, [None if text is None else int(text) for text in texts]
    if all(re.fullmatch(r"\d{4}-\d\d-\d\d", text) for text in present):
        with suppress(ValueError):
            return date, [None if text is None else date.fromisoformat(text) for text in texts]
    return str, texts
