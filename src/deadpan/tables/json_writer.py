"""Writing JSON Lines and JSON arrays."""

from collections.abc import Iterator
from typing import TextIO

from deadpan.tables.table import Output
from deadpan.tables.values import Absent, to_json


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
