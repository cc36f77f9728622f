"""Which format a file name stands for."""

from pathlib import Path

from deadpan.errors import DeadpanError, option_of

FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "txt")
BINARY_FORMATS = ("parquet", "xlsx")
STANDARD_STREAM = "-"

_ALIASES = {"tab": "tsv", "ndjson": "jsonl", "pq": "parquet", "text": "txt"}
_OTHER_SPREADSHEETS = ("xls", "xlsb", "xlsm", "ods", "numbers")


def is_gzipped(path: str) -> bool:
    return path.lower().endswith(".gz")


def _format_name(path: str, stated: str | None = None) -> str:
    name = (stated or Path(path.lower().removesuffix(".gz")).suffix).lower().removeprefix(".")
    return _ALIASES.get(name, name)


def format_of(path: str) -> str | None:
    return name if (name := _format_name(path)) in FORMATS else None


def choose_format(path: str, stated: str | None, flag: str) -> str:
    name = _format_name(path, stated)
    known = ", ".join(FORMATS)
    if name in _OTHER_SPREADSHEETS:
        raise DeadpanError(f"{name} workbooks aren't supported. Use .xlsx or .csv.")
    if name not in FORMATS:
        cause = f"{stated!r} is not a known format" if stated else f"The name {path!r} doesn't tell its format"
        raise DeadpanError(f"{cause}. Give {flag} with one of: {known}.", option=option_of(flag))
    if name in BINARY_FORMATS and is_gzipped(path):
        raise DeadpanError(f"{name} files are compressed already. Use one without .gz.")
    return name
