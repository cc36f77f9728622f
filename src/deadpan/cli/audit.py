import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan.cli import options
from deadpan.cli.console import messages_told
from deadpan.cli.labelled import open_labelled
from deadpan.cli.pages import check_page_target, write_page
from deadpan.corpora import audit as auditing
from deadpan.corpora.files import read_labelled
from deadpan.errors import EXTRAS, counted, require_extra
from deadpan.tables.table import ReadOptions
from deadpan.text.terminal import without_controls

_MOST_LEAKS = 30


@options.reads_labelled_table
def audit(
    paths: Annotated[list[str], Argument(metavar="DATA [OTHER]...", help="Labelled rows, then any other splits.")],
    as_json: options.Json = False,
    page: Annotated[str | None, Option("--report", help="Also describe each class in this HTML page.")] = None,
    context_column: options.ContextColumn = None,
    label_column: options.LabelColumn = None,
    *,
    reading: ReadOptions,
) -> None:
    """Say what a labelled corpus holds, and what leaks its labels."""
    if page:
        require_extra("papers", "The corpus analysis", *EXTRAS["papers"])
        check_page_target(page)
    file = open_labelled(paths[0], reading, context_column, label_column, strip_quotes=False)
    others = {path: read_labelled(path, reading, context_column, label_column).corpus(path) for path in paths[1:]}
    found = auditing.audit(file, others)
    if as_json:
        print(json.dumps(asdict(found) | {"leaks": [leak._asdict() for leak in found.leaks]}))
    else:
        print(without_controls("\n".join(_lines(found))))
    if page:
        from deadpan.corpora.analysis import profiles
        from deadpan.reports.rendering import render_page

        content = {"name": Path(paths[0]).name, "findings": _lines(found), "profiles": profiles(file)}
        write_page(page, render_page("corpus.html", list(messages_told), **content))


def _lines(found: auditing.Audit) -> list[str]:
    share = found.sarcastic_rows / max(found.rows, 1)
    more = len(found.leaks) - _MOST_LEAKS
    return [
        f"{counted(found.rows, 'row')}, of which {found.sarcastic_rows:,} ({share:.1%}) are sarcastic.",
        f"Skipped, with no label or no usable text: {found.skipped_rows:,}.",
        f"Duplicates of an earlier row: {found.duplicate_rows:,}.",
        f"Texts with both labels: {found.conflicting_texts:,}.",
        *(f"Rows of {name} whose text is here too: {rows:,}." for name, rows in found.overlap.items()),
        *([f"Leak: {leak}." for leak in found.leaks[:_MOST_LEAKS]] or ["No token or column gives the label away."]),
        *[f"There are {more:,} more leaks. For all, give --json."] * (more > 0),
    ]
