"""Reading JSON Lines, a JSON array, or the rows inside a JSON document. Each is read under either name."""

from collections.abc import Iterator, Sequence

from deadpan.errors import DeadpanError
from deadpan.tables.json_envelope import WHOLE_DOCUMENT, Record, find_records_path
from deadpan.tables.json_scanner import Scanner
from deadpan.tables.source import Source
from deadpan.tables.table import MAX_COLUMNS, ReadOptions, Row, Table, too_many_columns
from deadpan.tables.values import Absent, nested_fields

# Objects that use ids as keys have no end of fields.
_MOST_NESTED_FIELDS = 1000


def read_json(source: Source, format: str, options: ReadOptions) -> Table:
    path = options.records or find_records_path(source, format, options.text_columns)
    steps = path.split(".") if path and path != WHOLE_DOCUMENT else []
    # Records may differ in their keys, so a first pass collects them all.
    keys: dict[str, None] = {}
    fields: dict[str, None] = {}
    for record in _records(source, steps):
        if not record.keys() <= keys.keys():
            keys |= dict.fromkeys(record)
            if len(keys) > MAX_COLUMNS:
                raise too_many_columns(source.name)
        if len(fields) < _MOST_NESTED_FIELDS:
            fields |= dict.fromkeys(nested_fields(record))
    if not keys and steps:
        raise DeadpanError(f"{source.name} has no rows under {path!r}. Check --records.", option="records")
    if not keys:
        raise DeadpanError(f"{source.name} is empty: it holds no record with a key.")
    nested = [field for field in fields if field not in keys][:_MOST_NESTED_FIELDS]
    columns = [*keys, *nested]

    def row(record: Record) -> Row:
        values = nested_fields(record) | record if nested else record
        return [values.get(column, Absent.KEY) for column in columns]

    table = Table(columns, fraction_read=source.fraction_read, nested_fields=len(nested))
    table.records_path = path if steps else None
    return table.fill(map(row, _records(source, steps)))


def _records(source: Source, steps: Sequence[str]) -> Iterator[Record]:
    scanner = Scanner(source)
    if scanner.peek() == "[":
        yield from _records_under(scanner, steps)
        if scanner.peek():
            raise scanner.error("more follows the closing ]")
    while scanner.peek():
        if steps:
            yield from _records_under(scanner, steps)
        else:
            yield _record(scanner)


def _records_under(scanner: Scanner, steps: Sequence[str]) -> Iterator[Record]:
    """Follows the keys in `steps` into the next value, and into every element of an array on the way."""
    if scanner.peek() == "[":
        for _ in scanner.elements():
            if steps:
                yield from _records_in_object(scanner, steps)
            else:
                yield _record(scanner)
    elif steps:
        yield from _records_in_object(scanner, steps)
    elif scanner.peek() == "{":
        yield _record(scanner)
    else:
        scanner.value()  # such as null, where a page of results has none


def _records_in_object(scanner: Scanner, steps: Sequence[str]) -> Iterator[Record]:
    if scanner.peek() != "{":
        scanner.value()
        return
    for key in scanner.keys():  # noqa: SIM118
        if key == steps[0]:
            yield from _records_under(scanner, steps[1:])
        elif scanner.peek() == "[":  # skipped piecemeal, since it may be longer than a record can be
            for _ in scanner.elements():
                scanner.value()
        else:
            scanner.value()


def _record(scanner: Scanner) -> Record:
    value = scanner.value()
    if not isinstance(value, dict | str | None):
        raise scanner.error("a row is neither an object nor a string")
    return {"text": value} if isinstance(value, str) else value or {}
