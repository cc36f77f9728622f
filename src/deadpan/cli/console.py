"""What commands say on standard error."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from deadpan.detector import Detector, model_of
from deadpan.errors import counted, quoted
from deadpan.tables.columns import squashed
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import Table
from deadpan.text.terminal import without_controls

ShowProgress = Callable[[str, float | None], None]

_CONTEXT_NAMES = ("context", "parent", "parentcomment")

# What this command has said, for a page to repeat.
messages_told: deque[str] = deque(maxlen=100)


def tell(message: str) -> None:
    """Print to standard error. A job goes on even if nobody is left to read its messages."""
    messages_told.append(message)
    try:
        print(without_controls(message), file=sys.stderr)
    except OSError:
        discard_if_unwritable(sys.stderr)


def discard_if_unwritable(stream: TextIO) -> None:
    """Send a failing stream to the null device, or Python would report the failure again when it exits."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def as_columns(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return without_controls("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows))


def describe(detector: Detector) -> str:
    name = without_controls(detector.name)
    caveat = (
        " It learned from votes and authors too, which only deadpan bench gives it."
        * model_of(detector).scorer.reads_metadata
    )
    return f"Model {name}, threshold {detector.threshold:g}, base rate {detector.base_rate:g}.{caveat}"


def tell_columns(table: Table, selection: TextSelection) -> None:
    """Say where the texts come from, so that a wrong guess is seen at once."""
    sheet = f" of sheet {table.sheet!r}" if table.sheet else ""
    context = f", context from {selection.context_name!r}" if selection.context_name else ""
    records = f" of the rows under {table.records_path!r}" if table.records_path else ""
    tell(f"Text from column {quoted(selection.text_names)}{sheet}{records}{context}.")
    if table.extra_header_rows:
        tell(f"Left unscored: {counted(len(table.extra_header_rows), 'extra header row')} below the header.")
    if table.title_rows:
        tell(f"Skipped {counted(table.title_rows, 'title row')} above the header.")
    unused = [name for name in table.columns if squashed(name) in _CONTEXT_NAMES and name not in selection.text_names]
    if unused and not context:
        tell(f"Column {unused[0]!r} is not used. To read it as the context, give --context-column.")


def tell_empty_rows(table: Table) -> None:
    """Say how many rows were empty or short, once the table has been read."""
    if table.empty_rows:
        tell(f"Skipped {counted(table.empty_rows, 'empty row')}.")
    tell_short_rows(table.short_rows, table.first_short_row)


def tell_short_rows(rows: int, first: str) -> None:
    if rows:
        tell(
            f"Warning: {counted(rows, 'row')} had too few fields and got blanks for the rest, first at {first}. "
            "A text with a line break needs quotes around it."
        )


@contextmanager
def progress_bar(wanted: bool = True) -> Iterator[ShowProgress]:
    """Gives a function of a description and the share done, if known. It draws only on a terminal."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda description, share: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(
        console=Console(stderr=True), transient=True, redirect_stdout=False, speed_estimate_period=120
    ) as bar:
        task = bar.add_task("Starting", total=None)

        def show(description: str, share: float | None) -> None:
            if bar.finished:  # another stage begins
                bar.reset(task)
            bar.update(task, description=description, completed=share, total=None if share is None else 1)

        yield show
