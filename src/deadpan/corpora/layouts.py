"""The layouts in which the public corpora are published, so that their files open with no flags."""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec

from deadpan.errors import DeadpanError
from deadpan.tables.formats import is_gzipped
from deadpan.tables.reading import open_table
from deadpan.tables.table import ReadOptions, Row, Table

KAGGLE_COLUMNS = "label comment author subreddit score ups downs date created_utc parent_comment".split()  # noqa: SIM905

# Files with no header are known by their first line.
_GHOSH = re.compile(rb"TrainSen\t[01]\t")
_KAGGLE_TEST = re.compile(rb"[01]\t(?:[^\t]*\t){3}(?:-?\d+\t){3}\d{4}-\d\d\t\d{9,10}\t")
_NATIVE_SARC = re.compile(rb"\w+(?: \w+)*\|\w+(?: \w+)*\|[01](?: [01])*\r?\n?\Z")
# iSarcasmEval's training file has further columns that look like labels: the kinds of irony.
_ISARCASM = {"tweet", "sarcastic", "rephrase"}


class _Comment(msgspec.Struct, gc=False):
    text: str


def usual_label(columns: Sequence[str]) -> str | None:
    return "sarcastic" if set(columns) >= _ISARCASM else None


def _first_line(path: str) -> bytes:
    if not Path(path).is_file():
        return b""
    try:
        with gzip.open(path) if is_gzipped(path) else Path(path).open("rb") as file:
            return file.readline(100_000)
    except (gzip.BadGzipFile, zlib.error, EOFError):  # which opening it as a table will report
        return b""


def _sarc_rows(path: Path, lines: Table) -> Iterator[Row]:
    """Each line holds a thread's ids, its replies' ids and their labels. The texts are in a file beside it."""
    if not (beside := path.with_name("comments.json")).is_file():
        raise DeadpanError(
            f"{path} is in SARC's native layout, which keeps its texts in {beside}. Put that file there."
        )
    number = 0
    try:
        comments = msgspec.json.decode(beside.read_bytes(), type=dict[str, _Comment])
        for number, line in enumerate((str(row[0]) for batch in lines.batches for row in batch.rows()), 1):  # noqa: B007
            if line.strip():
                thread, replies, labels = map(str.split, line.split("|"))
                for reply, label in zip(replies, labels, strict=True):
                    yield label, comments[reply].text, comments[thread[-1]].text
    except (msgspec.DecodeError, ValueError, LookupError) as error:
        raise DeadpanError(f"Line {number + (not number):,} of {path} doesn't fit {beside}: {error!r}.") from error


@contextmanager
def open_corpus(path: str, options: ReadOptions) -> Iterator[Table]:
    """Any other file opens as an ordinary table."""
    first = _first_line(path)
    native = _NATIVE_SARC.match(first)
    if native:
        options = replace(options, format="txt")
    elif (
        names := ["id", "label", "text"] if _GHOSH.match(first) else KAGGLE_COLUMNS if _KAGGLE_TEST.match(first) else []
    ):
        options = replace(options, format="tsv", column_names=names, literal_quotes=True)
    with open_table(path, options) as (table, _):
        yield Table(["label", "comment", "parent_comment"]).fill(_sarc_rows(Path(path), table)) if native else table
