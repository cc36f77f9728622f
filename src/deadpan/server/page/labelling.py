"""The random sample that the page's user labels."""

from collections.abc import Sequence
from pathlib import Path

from deadpan.sampling import AT_RANDOM, DRAWN, SOURCE_ROW, Drawn, draw_at_random, write_rows
from deadpan.server.page.choices import SAMPLE_ROWS, ScoringChoices
from deadpan.tables.reading import open_table
from deadpan.tables.selection import select_texts

_SPELLINGS = {True: "yes", False: "no", None: None}


def draw_sample(source: Path, choices: ScoringChoices) -> list[Drawn]:
    """The same file and choices give the same rows, so labels outlast a reload or a second scoring."""
    options = choices.read_options()
    with open_table(str(source), options) as (table, _):
        selection = select_texts(table, options.text_columns, choices.context_column)
        return draw_at_random(table, selection, SAMPLE_ROWS, 0, choices.strip_quotes, lambda rows: None)


def write_labels(path: Path, sample: Sequence[Drawn], labels: Sequence[bool | None]) -> None:
    """The sample's first rows with their labels, as a sheet that `deadpan report --labels` and `train` read."""
    rows = (
        [drawn.row, AT_RANDOM, drawn.context, drawn.text, _SPELLINGS[label]]
        for drawn, label in zip(sample, labels, strict=False)
    )
    write_rows(str(path), path.suffix.removeprefix("."), [SOURCE_ROW, DRAWN, "context", "text", "label"], rows)
