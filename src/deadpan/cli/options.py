"""The flags that commands share."""

from typing import Annotated

from typer import Option

from deadpan.tables.formats import FORMATS

Model = Annotated[str, Option("--model", help="default, fast, best or a model folder.")]
Threshold = Annotated[float | None, Option("--threshold", help="Flag from this probability up, not the model's own.")]
BaseRate = Annotated[float | None, Option("--base-rate", help="The share of sarcasm that you expect, such as 0.05.")]
Threads = Annotated[int | None, Option("--threads", help="Use at most this many cores.")]
Assignments = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a recipe's setting.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]

TextColumns = Annotated[
    list[str] | None, Option("--text-column", help="The column of texts. Repeat it to join a title and a body.")
]
ContextColumn = Annotated[str | None, Option("--context-column", help="The column of what each text replies to.")]
Prefix = Annotated[str, Option("--prefix", help="What stands before the names of the added columns.")]
StripQuotes = Annotated[bool, Option("--strip-quotes", help="Leave out quoted replies and signatures.")]
LabelColumn = Annotated[str | None, Option("--label-column", help="The column of labels.")]

InputFormat = Annotated[str | None, Option("--input-format", help=f"If the name doesn't tell: {', '.join(FORMATS)}.")]
OutputFormat = Annotated[str | None, Option("--output-format", help=f"One of {', '.join(FORMATS)}.")]
Encoding = Annotated[str | None, Option("--encoding", help="The input's encoding, such as windows-1252.")]
Separator = Annotated[str | None, Option("--separator", help="The input's separator: one character, or tab.")]
Sheet = Annotated[str | None, Option("--sheet", help="The workbook's sheet, by name or number.")]
HeaderRow = Annotated[int | None, Option("--header-row", min=1, max=10_000, help="The line of the column names.")]
LiteralQuotes = Annotated[bool, Option("--literal-quotes", help="Quotes in the input are text and enclose nothing.")]
