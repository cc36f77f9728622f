from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan import sampling
from deadpan.cli import options
from deadpan.cli.console import progress_bar, tell, tell_columns
from deadpan.detector import load
from deadpan.errors import DeadpanError, counted
from deadpan.tables.formats import STANDARD_STREAM
from deadpan.tables.reading import open_table
from deadpan.tables.selection import select_texts
from deadpan.tables.table import ReadOptions


class Purpose(StrEnum):
    ESTIMATING = "estimating"
    TRAINING = "training"


@options.reads_table
def sample(
    source: Annotated[str, Argument(metavar="IN", help="The file to draw from, scored or not.")],
    target: Annotated[str, Option("-o", "--output", help="The sheet to write. It must not exist yet.")],
    size: Annotated[int, Option("-n", "--size", min=1, max=sampling.MAX_SIZE, help="How many rows.")] = 200,
    purpose: Annotated[
        Purpose, Option("--for", help="Random rows for estimating, or likely sarcasm and near misses for training.")
    ] = Purpose.ESTIMATING,
    seed: Annotated[int, Option("--seed", min=0, help="Another seed draws other rows.")] = 0,
    model: options.Model = "default",
    context_column: options.ContextColumn = None,
    strip_quotes: options.StripQuotes = False,
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
    target_format: options.OutputFormat = None,
    threads: options.Threads = None,
    *,
    reading: ReadOptions,
) -> None:
    """Write the rows most worth labelling as a sheet to fill in."""
    format = sampling.checked_sheet_format(target, target_format)
    if target != STANDARD_STREAM and Path(target).is_file():
        raise DeadpanError(f"{target} exists, and may hold labels. Delete it, or name another file with -o.")
    detector = load(model, threshold, base_rate, threads=threads) if purpose is Purpose.TRAINING else None
    with open_table(source, reading) as (table, _), progress_bar() as show:
        selection = select_texts(table, reading.text_columns, context_column)
        tell_columns(table, selection)
        wanted = sampling.POOL_SIZE if detector else size
        drawn = sampling.draw_at_random(
            table, selection, wanted, seed, strip_quotes, lambda rows: show(f"{rows:,} rows", table.fraction_read())
        )
        if detector:
            show("Scoring", None)
            drawn = sampling.pick_for_training(detector, drawn, size, seed)
    how = sampling.FOR_TRAINING if detector else sampling.AT_RANDOM
    sampling.write_sheet(target, format, drawn, how, with_context=bool(context_column))
    tell(f"Drew {counted(len(drawn), 'row')} {how}{', which is all there are' if len(drawn) < size else ''}.")
    then = "deadpan train" if detector else "deadpan report --labels"
    tell("Put yes or no in the column 'label', from the top down, or have deadpan label do it.")
    tell(f"Then give the sheet to {then}.")
