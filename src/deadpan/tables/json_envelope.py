"""Finding the rows in a JSON document that wraps them, such as an API's {"status": "ok", "data": [...]}."""

from collections.abc import Iterator, Sequence

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.columns import same_name, text_name_strength
from deadpan.tables.json_scanner import Scanner
from deadpan.tables.source import Source
from deadpan.tables.values import nested_fields

WHOLE_DOCUMENT = "."  # as --records, it says that the object at the top is itself a row

_SAMPLED_ROWS = 20
_MOST_LEVELS = 5
_USUAL_KEYS_OF_ROWS = ("data", "items", "results", "records")

Record = dict[str, object]


def find_records_path(source: Source, format: str, text_columns: Sequence[str]) -> str | None:
    """The dotted path of the rows in a file of just one object. None if the rows are at the top."""
    scanner = Scanner(source)
    if scanner.peek() != "{":
        return None
    document = _outline(scanner, _MOST_LEVELS)
    if scanner.peek() or not isinstance(document, dict):
        return None
    lists = dict(_lists_of_objects(document))
    if not lists:
        return None
    with_text = [path for path, rows in lists.items() if any(_text_keys(row, text_columns) for row in rows)]
    own_keys = _text_keys(document, text_columns)
    # An envelope often has a "message" or a "description" of its own, but no "text" or "review".
    is_like_row = any(text_columns or (text_name_strength(key) == 2 and key.lower() != "message") for key in own_keys)
    if is_like_row and (format == "jsonl" or not with_text):
        return None
    choices = with_text or list(lists)
    if len(choices) == 1 and not is_like_row and (with_text or not own_keys):
        return choices[0]
    raise DeadpanError(
        f"{source.name} holds one object, with lists under {quoted(choices)}. Choose the rows with --records, "
        f"or give --records {WHOLE_DOCUMENT} if that object is the one row.",
        option="records",
        choices=[*choices, WHOLE_DOCUMENT],
    )


def _outline(scanner: Scanner, levels: int) -> object:
    """The next value, with each list of objects cut to its first few."""
    if levels and scanner.peek() == "{":
        return {key: _outline(scanner, levels - 1) for key in scanner.keys()}  # noqa: SIM118
    if not scanner.at_list_of_objects():
        return scanner.value()
    kept: list[object] = []
    for _ in scanner.elements():
        value = scanner.value()
        if len(kept) < _SAMPLED_ROWS:
            kept.append(value)
    return kept


def _lists_of_objects(document: Record) -> Iterator[tuple[str, list[Record]]]:
    for path, value in (document | nested_fields(document)).items():
        if isinstance(value, list):
            rows = [row for row in value if isinstance(row, dict)]
            if rows or (not value and path in _USUAL_KEYS_OF_ROWS):
                yield path, rows


def _text_keys(record: Record, text_columns: Sequence[str]) -> list[str]:
    """The last part of each path that leads to a string, and is the named text column or has a usual name for one."""
    paths = [path for path, value in (record | nested_fields(record)).items() if isinstance(value, str)]
    if text_columns:
        return [path for path in paths if same_name(path, text_columns[0])]
    keys = [path.rpartition(".")[2] for path in paths]
    return [key for key in keys if text_name_strength(key)]
