"""Errors in the page's terms: a remedy names a control, never a flag or a path on the server."""

import re
from pathlib import Path
from typing import TypedDict

from deadpan.errors import DeadpanError, option_of

_REMEDIES = {
    "input_format": "If it is one of those, choose which under “Format”.",
    "encoding": "If it is a table, choose another “Encoding”. Excel on Windows usually writes Western European.",
    "separator": "Choose another “Separator” or “Header”, or mend that line in the file.",
    "sheet": "Choose the “Sheet”.",
    "header_row": "Choose the “Header”.",
    "no_header": "Choose the “Header”.",
    "literal_quotes": "If quotes in this file enclose nothing, tick “Quotes are part of the text”.",
    "records": "Choose the “Path to the rows”. A full stop alone makes the whole document one row.",
    "text_column": "Choose the “Text column”.",
    "context_column": "Choose another “Context column”.",
    "prefix": "Set the new columns apart with a “Prefix”, such as new_.",
    "by": "Choose another column under “Groups”.",
    "time_column": "Choose another column under “Dates”, or their form under “Dates are written as”.",
    "time_format": "Choose the form under “Dates are written as”.",
    "rating_column": "Choose another column under “Ratings”.",
    "low_rating": "Fill in “Highest rating that is low”.",
    "period": "Choose a longer “Period”.",
    "sentiment_column": "Choose another column under “Your own sentiment”.",
    "sentiment_range": "Choose its “Scale”.",
}
_NO_TABLE = "is not a table that Deadpan reads. It reads CSV, TSV, Excel, ODS, JSON, Parquet and plain text."

# A value in quotes is the user's own, whatever it holds.
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")(?!\w)"""
_SENTENCE = re.compile(rf"(?:{_QUOTED}|.)+?(?:\.\s+|$)", re.DOTALL)
_QUOTED_OR_FLAG = re.compile(rf"{_QUOTED}|(?<![\w-])(--[a-z][a-z-]*|-o\b)")


class Problem(TypedDict):
    detail: str
    option: str | None  # the name of the control that mends it


def _flags(text: str) -> list[str]:
    return [flag for flag in _QUOTED_OR_FLAG.findall(text) if flag]


def _flag_in_words(match: re.Match[str]) -> str:
    if not match[1]:
        return match[0]
    return f"{'the' if match.start() else 'The'} {match[1].lstrip('-').replace('-', ' ')}"


def describe_problem(error: BaseException, folder: Path, name: str) -> Problem:
    """`name` is the user's name for the file. It stands in for any path under `folder`."""
    if not isinstance(error, DeadpanError):  # its message could hold a path of the server
        return Problem(detail=f"The server failed on this file ({type(error).__name__}).", option=None)
    message = str(error)
    named = [error.option, *map(option_of, _flags(message))]
    option = next((option for option in named if option in _REMEDIES), None)
    if option == "input_format" and "doesn't tell its format" in message:
        return Problem(detail=f"{name} {_NO_TABLE} {_REMEDIES[option]}", option=option)
    cause, *others = [sentence.strip() for sentence in _SENTENCE.findall(message)] or [""]
    sentences = [_QUOTED_OR_FLAG.sub(_flag_in_words, cause), *(other for other in others if not _flags(other))]
    if option:
        sentences.append(_REMEDIES[option])
    # On Windows, a path in quotes has its backslashes doubled.
    spellings = "|".join(map(re.escape, [str(folder), repr(str(folder))[1:-1]]))
    detail = re.sub(rf"(?:{spellings})[\w/\\.-]*\w", lambda _: name, " ".join(sentences))
    return Problem(detail=detail, option=option)
