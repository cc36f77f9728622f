"""The main job: a table in, the same table out with sarcasm columns added."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

from deadpan.detector import Detector
from deadpan.errors import DeadpanError, quoted
from deadpan.tables.atomic import is_device_or_pipe, replace_on_success
from deadpan.tables.columns import same_name
from deadpan.tables.formats import STANDARD_STREAM, choose_format
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import AddedColumn, Extended, Output, Table
from deadpan.tables.writing import write_table
from deadpan.text import MAX_CHARACTERS

RECORD_SUFFIX = ".deadpan.json"


@dataclass
class Counts:
    rows: int = 0
    scored: int = 0
    flagged: int = 0
    blank: int = 0
    too_long: int = 0


@dataclass(frozen=True)
class Destination:
    path: str
    format: str
    prefix: str = ""
    escape_formulas: bool = False


def output_format(path: str, stated: str | None, input_format: str) -> str:
    if path == STANDARD_STREAM and not stated:
        return input_format if input_format in ("tsv", "jsonl", "json") else "csv"
    return choose_format(path, stated, "--output-format")


def refuse_overwriting(source: str, target: str) -> None:
    """The output lacks the input's titles, other sheets and formulas, so it never replaces the input."""
    if STANDARD_STREAM in (source, target):
        return
    for written in (Path(target), Path(target + RECORD_SUFFIX)):
        if written.is_file() and written.samefile(source):
            raise DeadpanError(f"The output would replace the input, {source}. Name another file with -o.")


def _added_columns(table: Table, prefix: str) -> list[AddedColumn]:
    added = [AddedColumn(f"{prefix}sarcasm_probability", float), AddedColumn(f"{prefix}sarcasm_flag", bool)]
    if taken := [name for name in table.columns if any(same_name(name, column.name) for column in added)]:
        raise DeadpanError(f"The input already has {quoted(taken)}. Name the new columns apart, as in --prefix new_.")
    return added


def score_table(
    detector: Detector,
    table: Table,
    selection: TextSelection,
    destination: Destination,
    progress: Callable[[Counts], None],
) -> Counts:
    """Write the scored table, and beside a file a record of how it was scored."""
    counts = Counts()

    def scored_batches() -> Iterator[Extended]:
        for batch in table.batches:
            texts = selection.texts(batch)
            predictions = detector.predict(texts, selection.contexts(batch))
            flags = [prediction.sarcastic for prediction in predictions]
            unscored = flags.count(None)
            too_long = sum(len(text) > MAX_CHARACTERS for text in texts)
            counts.rows += len(texts)
            counts.scored += len(texts) - unscored
            counts.flagged += flags.count(True)
            counts.blank += unscored - too_long
            counts.too_long += too_long
            yield Extended(batch, ([prediction.probability for prediction in predictions], flags))
            progress(counts)

    output = Output(table, _added_columns(table, destination.prefix), scored_batches())
    with ExitStack() as stack:
        # Opened first and finished last, so that a failure leaves an earlier output and its record as a pair.
        is_file = destination.path != STANDARD_STREAM and not is_device_or_pipe(Path(destination.path))
        record_file = is_file and stack.enter_context(replace_on_success(Path(destination.path + RECORD_SUFFIX)))
        write_table(destination.path, destination.format, output, destination.escape_formulas)
        if record_file:
            record = {
                "model": detector.name,
                "model_checksums": detector._manifest.files,
                "threshold": detector.threshold,
                "base_rate": detector.base_rate,
                "text_columns": selection.text_names,
                "context_column": selection.context_name,
                "prefix": destination.prefix,
                **asdict(counts),
                "empty_rows_skipped": table.empty_rows,
            }
            record_file.write(json.dumps(record, indent=2).encode() + b"\n")
    return counts
