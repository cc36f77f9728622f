"""JSON Lines and JSON arrays. Either is read under either name, a record at a time."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import TextIO

from deadpan.errors import DeadpanError
from deadpan.tables.source import MAX_RECORD_CHARACTERS, Source
from deadpan.tables.table import MAX_COLUMNS, Output, Table
from deadpan.tables.values import Absent, JsonNumber, to_json

Record = dict[str, object]

_SPACE = re.compile(r"\s*")
_MAX_DEPTH = 100


def _record(pairs: list[tuple[str, object]]) -> Record:
    record = dict(pairs)
    if len(record) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} stands twice in one object")
    return record


_decode = json.JSONDecoder(object_pairs_hook=_record, parse_float=JsonNumber, parse_constant=JsonNumber).raw_decode


class _Scanner:
    def __init__(self, source: Source) -> None:
        source.rewound()
        self._source = source
        self._chunks = source.chunks()
        self._text = ""
        self._position = 0
        self._lines_dropped = 0

    def _read_more(self) -> bool:
        """Doubles what is unparsed, so that retrying a long record takes linear time in all."""
        pieces = [self._text[self._position :]]
        wanted = len(pieces[0])
        for chunk in self._chunks:
            pieces.append(chunk)
            if (wanted := wanted - len(chunk)) <= 0:
                break
        if len(pieces) == 1:
            return False
        self._lines_dropped += self._text.count("\n", 0, self._position)
        self._text, self._position = "".join(pieces), 0
        return True

    def error(self, cause: str, position: int | None = None) -> DeadpanError:
        if "\0" in self._text[:4]:
            return self._source.wrong_encoding()
        line = self._lines_dropped + self._text.count("\n", 0, self._position if position is None else position) + 1
        return DeadpanError(
            f"Line {line:,} of {self._source.name} can't be read as JSON: {cause}. "
            "The file should hold objects or strings, one per line or in one array."
        )

    def peek(self) -> str:
        while True:
            self._position = _SPACE.match(self._text, self._position).end()  # type: ignore[union-attr]
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._position += found
        return found

    def record(self) -> Record:
        self.peek()
        while True:
            try:
                value, end = _decode(self._text, self._position)
                break
            except json.JSONDecodeError as error:
                # What fails well before the end of the text is no matter of a cut-off record.
                if error.pos < len(self._text) - 12 and not error.msg.startswith("Unterminated string"):
                    raise self.error(error.msg.lower().removesuffix(" at"), error.pos) from error
                if len(self._text) - self._position > MAX_RECORD_CHARACTERS:
                    raise self.error(f"a record has over {MAX_RECORD_CHARACTERS:,} characters") from error
                if not self._read_more():
                    raise self.error("the record is malformed or cut off") from error
            except (ValueError, RecursionError) as error:
                raise self.error(str(error)) from error
        if not isinstance(value, dict | str | None):
            raise self.error("a row is neither an object nor a string")
        brackets = self._text.count("[", self._position, end) + self._text.count("{", self._position, end)
        if brackets > _MAX_DEPTH and _depth(value) > _MAX_DEPTH:
            raise self.error(f"a record is nested over {_MAX_DEPTH} deep")
        self._position = end
        return {"text": value} if isinstance(value, str) else value or {}


def _depth(value: object) -> int:
    level, depth = [value], 0
    while level := [
        child
        for item in level
        if isinstance(item, dict | list)
        for child in (item.values() if isinstance(item, dict) else item)
    ]:
        depth += 1
    return depth


def _records(source: Source) -> Iterator[Record]:
    scanner = _Scanner(source)
    if not scanner.take("["):
        while scanner.peek():
            yield scanner.record()
        return
    while not scanner.take("]"):
        yield scanner.record()
        if not scanner.take(",") and scanner.peek() != "]":
            raise scanner.error("a comma or the closing ] is missing")
    if scanner.peek():
        raise scanner.error("more follows the closing ]")


def read_json(source: Source) -> Table:
    # Records may differ in their keys, so a first pass collects them all.
    keys: dict[str, None] = {}
    for record in _records(source):
        if not record.keys() <= keys.keys():
            keys |= dict.fromkeys(record)
            if len(keys) > MAX_COLUMNS:
                raise DeadpanError(f"{source.name} has over {MAX_COLUMNS:,} different keys. Give each row an object.")
    if not keys:
        raise DeadpanError(f"{source.name} is empty: it holds no record with a key.")
    rows = ([record.get(key, Absent.KEY) for key in keys] for record in _records(source))
    return Table(list(keys), fraction_read=source.fraction_read).fill(rows)


def _objects(output: Output) -> Iterator[str]:
    keys = [to_json(name) + ": " for name in output.distinct_columns()]
    for row in output.rows():
        pairs = [key + to_json(value) for key, value in zip(keys, row, strict=True) if value is not Absent.KEY]
        yield "{" + ", ".join(pairs) + "}"


def write_json_lines(stream: TextIO, output: Output) -> None:
    for record in _objects(output):
        stream.write(record + "\n")


def write_json_array(stream: TextIO, output: Output) -> None:
    stream.write("[")
    for index, record in enumerate(_objects(output)):
        stream.write((",\n" if index else "\n") + record)
    stream.write("\n]\n")
