"""The flags that commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

from typer import Option

from deadpan.tables.formats import FORMATS
from deadpan.tables.table import ReadOptions

Command = Callable[..., None]

Model = Annotated[str, Option("--model", help="default, open, fast, best, a model folder or hf:NAME.")]
Threshold = Annotated[float | None, Option("--threshold", help="Flag from this probability up, not the model's own.")]
BaseRate = Annotated[float | None, Option("--base-rate", help="The share of sarcasm that you expect, such as 0.05.")]
Threads = Annotated[int | None, Option("--threads", help="Use at most this many cores.")]
Assignments = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a recipe's setting.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

ContextColumn = Annotated[str | None, Option("--context-column", help="The column of what each text replies to.")]
Prefix = Annotated[str, Option("--prefix", help="What stands before the names of the added columns.")]
StripQuotes = Annotated[bool, Option("--strip-quotes", help="Leave out quoted replies and signatures.")]
LabelColumn = Annotated[str | None, Option("--label-column", help="The column of labels.")]
OutputFormat = Annotated[str | None, Option("--output-format", help=f"One of {', '.join(FORMATS)}.")]


def _flag(field: str, kind: Any, option: Any) -> inspect.Parameter:
    """A command's parameter that sets the field of `ReadOptions` with that name."""
    default = False if kind is bool else None
    return inspect.Parameter(field, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])


_READING_FLAGS = [
    _flag(
        "text_columns",
        list[str] | None,
        Option("--text-column", help="The column of texts. Repeat it to join a title and a body."),
    ),
    _flag("format", str | None, Option("--input-format", help=f"If the name doesn't tell: {', '.join(FORMATS)}.")),
    _flag("encoding", str | None, Option("--encoding", help="The input's encoding, such as windows-1252.")),
    _flag("separator", str | None, Option("--separator", help="The input's separator: one character, or tab.")),
    _flag("sheet", str | None, Option("--sheet", help="The workbook's sheet, by name or number.")),
    _flag("header_row", int | None, Option("--header-row", min=1, max=10_000, help="The line of the column names.")),
    _flag("no_header", bool, Option("--no-header", help="The input has no header. Its columns are named 1, 2, ...")),
    _flag("literal_quotes", bool, Option("--literal-quotes", help="Quotes in the input are text and enclose nothing.")),
    _flag(
        "records",
        str | None,
        Option("--records", metavar="PATH", help="Where a JSON document has its rows, such as data.children."),
    ),
]
_SARCASTIC_LABEL = _flag(
    "sarcastic_label",
    str | None,
    Option("--sarcastic-label", metavar="VALUE", help="The label that means sarcastic. The one other means sincere."),
)


def reads_table(command: Command) -> Command:
    """Give a command every reading flag. It receives their values as one argument, `reading: ReadOptions`."""
    return _with_flags(command, _READING_FLAGS)


def reads_labelled_table(command: Command) -> Command:
    """Like `reads_table`, and with --sarcastic-label."""
    return _with_flags(command, [*_READING_FLAGS, _SARCASTIC_LABEL])


def _with_flags(command: Command, flags: list[inspect.Parameter]) -> Command:
    @wraps(command)
    def run(**arguments: Any) -> None:
        values = {flag.name: arguments.pop(flag.name) for flag in flags}
        given = {name: value for name, value in values.items() if value is not None}
        command(**arguments, reading=ReadOptions(**given))

    # Typer makes a command's flags from its signature and annotations.
    own = [parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "reading"]
    run.__signature__ = inspect.Signature([*own, *flags])  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *flags]}
    return run
