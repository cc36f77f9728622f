"""Which format a file name stands for."""

from pathlib import Path

from deadpan.errors import DeadpanError

FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "txt")
BINARY_FORMATS = ("parquet", "xlsx")
STANDARD_STREAM = "-"

_ALIASES = {"tab": "tsv", "ndjson": "jsonl", "pq": "parquet", "text": "txt"}
_OTHER_SPREADSHEETS = ("xls", "xlsb", "xlsm", "ods", "numbers")


def is_gzipped(path: str) -> bool:
    return path.lower().endswith(".gz")


def choose_format(path: str, stated: str | None, flag: str) -> str:
    name = (stated or Path(path.lower().removesuffix(".gz")).suffix).lower().removeprefix(".")
    name = _ALIASES.get(name, name)
    known = ", ".join(FORMATS)
    if name in _OTHER_SPREADSHEETS:
        raise DeadpanError(f"{name} workbooks aren't supported. Use .xlsx or .csv.")
    if name not in FORMATS:
        cause = f"{stated!r} is not a known format" if stated else f"The name {path!r} doesn't tell its format"
        raise DeadpanError(f"{cause}. Give {flag} with one of: {known}.")
    if name in BINARY_FORMATS and is_gzipped(path):
        raise DeadpanError(f"{name} files are compressed already. Use one without .gz.")
    return name
