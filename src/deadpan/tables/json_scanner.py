"""Parsing a JSON file a value at a time, so that it needn't fit in memory."""

import json
import re
from collections import Counter
from collections.abc import Iterator

import msgspec

from deadpan.errors import DeadpanError
from deadpan.tables.source import MAX_RECORD_CHARACTERS, Source
from deadpan.tables.values import JsonNumber

_SPACE = re.compile(r"\s*")
_MAX_DEPTH = 100
_LONG_VALUE_CHARACTERS = 1_000_000


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} stands twice in one object")
    return members


_decode = json.JSONDecoder(object_pairs_hook=_object, parse_float=JsonNumber, parse_constant=JsonNumber).raw_decode


class Scanner:
    """Starts at the beginning of its source."""

    def __init__(self, source: Source) -> None:
        source.rewound()
        self._source = source
        self._chunks = source.chunks()
        self._text = ""
        self._position = 0
        self._lines_dropped = 0

    def error(self, cause: str, position: int | None = None) -> DeadpanError:
        if "\0" in self._text[:4]:
            return self._source.wrong_encoding()
        line = self._lines_dropped + self._text.count("\n", 0, self._position if position is None else position) + 1
        return DeadpanError(
            f"Line {line:,} of {self._source.name} can't be read as JSON: {cause}. "
            "The file should hold objects or strings, one per line or in one array."
        )

    def peek(self) -> str:
        """The next character that isn't a space, or "" at the end."""
        while True:
            self._position = _SPACE.match(self._text, self._position).end()  # type: ignore[union-attr]
            if self._position < len(self._text) or not self._read_more():
                return self._text[self._position : self._position + 1]

    def at_list_of_objects(self) -> bool:
        if self.peek() != "[":
            return False
        while len(self._text) - self._position < 1000 and self._read_more():
            pass
        return self._text[self._position + 1 : self._position + 1000].lstrip().startswith("{")

    def elements(self) -> Iterator[None]:
        """Steps through an array. At each step, the caller must read one value."""
        self._take("[")
        while not self._take("]"):
            yield
            if not self._take(",") and self.peek() != "]":
                raise self.error("a comma or the closing ] is missing")

    def keys(self) -> Iterator[str]:
        """Steps through an object. After each key, the caller must read one value."""
        self._take("{")
        while not self._take("}"):
            key = self.value()
            if not isinstance(key, str) or not self._take(":"):
                raise self.error("a key or its colon is missing")
            yield key
            if not self._take(",") and self.peek() != "}":
                raise self.error("the record is malformed or cut off")

    def value(self) -> object:
        self.peek()
        value, end = self._decode_whole_value()
        if end - self._position > MAX_RECORD_CHARACTERS:
            raise self._too_long()
        brackets = self._text.count("[", self._position, end) + self._text.count("{", self._position, end)
        if brackets > _MAX_DEPTH and _depth(value) > _MAX_DEPTH:
            raise self.error(f"a record is nested over {_MAX_DEPTH} deep")
        self._position = end
        return value

    def _decode_whole_value(self) -> tuple[object, int]:
        while True:
            try:
                value, end = _decode(self._text, self._position)
            except json.JSONDecodeError as error:
                # An error well before the end of the text won't be mended by reading more.
                if error.pos < len(self._text) - 12 and not error.msg.startswith("Unterminated string"):
                    raise self.error(error.msg.lower().removesuffix(" at"), error.pos) from error
                self._read_rest_of_value()
            except (ValueError, RecursionError) as error:
                raise self.error(str(error)) from error
            else:
                # A number near the end of the text may go on in the next chunk.
                may_go_on = isinstance(value, int | float) and end > len(self._text) - 3
                if not may_go_on or not self._read_more():
                    return value, end

    def _read_rest_of_value(self) -> None:
        while True:
            if len(self._text) - self._position > MAX_RECORD_CHARACTERS:
                raise self._too_long()
            if not self._read_more():
                raise self.error("the record is malformed or cut off")
            if len(self._text) < _LONG_VALUE_CHARACTERS or not _is_cut_off(self._text):
                return

    def _too_long(self) -> DeadpanError:
        return self.error(f"a record has over {MAX_RECORD_CHARACTERS:,} characters")

    def _take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._position += found
        return found

    def _read_more(self) -> bool:
        """Doubles what is unparsed, up to the limit, so that retrying a long value takes linear time in all."""
        pieces = [self._text[self._position :]]
        wanted = min(len(pieces[0]), MAX_RECORD_CHARACTERS - len(pieces[0]))
        for chunk in self._chunks:
            pieces.append(chunk)
            wanted -= len(chunk)
            if wanted < 0:
                break
        if len(pieces) == 1:
            return False
        self._lines_dropped += self._text.count("\n", 0, self._position)
        self._text, self._position = "".join(pieces), 0
        return True


def _is_cut_off(text: str) -> bool:
    """Whether the text ends inside its first value. This builds no objects, so it is much quicker than decoding."""
    try:
        msgspec.json.decode(text, type=msgspec.Raw)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        return "truncated" in str(error)
    return False


def _depth(value: object) -> int:
    level, depth = [value], -1
    while level:
        containers = [item for item in level if isinstance(item, dict | list)]
        level = [child for item in containers for child in (item.values() if isinstance(item, dict) else item)]
        depth += 1
    return depth
