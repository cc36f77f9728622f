"""Which format a file name stands for."""

from pathlib import Path

from deadpan.errors import DeadpanError, option_of

FORMATS = ("csv", "tsv", "jsonl", "json", "parquet", "xlsx", "txt")
BINARY_FORMATS = ("parquet", "xlsx")
READ_ONLY_WORKBOOKS = ("xls", "xlsb", "xlsm", "ods")
STANDARD_STREAM = "-"

_ALIASES = {"tab": "tsv", "ndjson": "jsonl", "pq": "parquet", "text": "txt"}
_OTHER_ARCHIVES = ("7z", "rar", "tar", "tgz", "bz2", "xz", "lz4")


def is_gzipped(path: str) -> bool:
    return path.lower().endswith(".gz")


def is_zstd(path: str) -> bool:
    return path.lower().endswith(".zst")


def is_zip(path: str) -> bool:
    return path.lower().endswith(".zip")


def _format_name(path: str, stated: str | None = None) -> str:
    inner = path.lower().removesuffix(".gz").removesuffix(".zst")
    name = (stated or Path(inner).suffix).lower().removeprefix(".")
    return _ALIASES.get(name, name)


def format_of(path: str) -> str | None:
    """The format that the name tells, if it is one that can be read."""
    name = _format_name(path)
    return name if name in FORMATS + READ_ONLY_WORKBOOKS else None


def choose_input_format(path: str, stated: str | None, flag: str = "--input-format") -> str:
    """The stated format, or else the name's. `flag` is what an error tells the user to give."""
    name = _format_name(path, stated)
    if _format_name(path) in _OTHER_ARCHIVES:
        raise DeadpanError(f"{path} is an archive. Unpack it, and give the table that it holds.")
    if name == "numbers":
        raise DeadpanError("Numbers documents can't be read. In Numbers, export the table as .xlsx or .csv.")
    if name not in FORMATS + READ_ONLY_WORKBOOKS:
        raise _unknown_format(path, stated, flag)
    if name in BINARY_FORMATS + READ_ONLY_WORKBOOKS and (is_gzipped(path) or is_zstd(path)):
        raise DeadpanError(f"{name} files are compressed already. Unpack {path} first.")
    return name


def choose_format(path: str, stated: str | None, flag: str) -> str:
    """The format to write: the stated one, or else the name's. `flag` is what an error tells the user to give."""
    name = _format_name(path, stated)
    if name in READ_ONLY_WORKBOOKS:
        raise DeadpanError(f"{name} workbooks can be read, but not written. Use .xlsx or .csv.")
    if is_zip(path) or is_zstd(path):
        raise DeadpanError("An output can be compressed only with gzip. Use a name such as scored.csv.gz.")
    if name not in FORMATS:
        raise _unknown_format(path, stated, flag)
    if name in BINARY_FORMATS and is_gzipped(path):
        raise DeadpanError(f"{name} files are compressed already. Use one without .gz.")
    return name


def writable_name(name: str) -> str:
    """The name for an input's output in another folder: the same, unless that kind of file can't be written."""
    if is_zip(name) or is_zstd(name):
        name = Path(name).stem
        name += "" if format_of(name) else ".csv"
    return f"{Path(name).stem}.xlsx" if format_of(name) in READ_ONLY_WORKBOOKS else name


def _unknown_format(path: str, stated: str | None, flag: str) -> DeadpanError:
    cause = f"{stated!r} is not a known format" if stated else f"The name {path!r} doesn't tell its format"
    return DeadpanError(f"{cause}. Give {flag} with one of: {', '.join(FORMATS)}.", option=option_of(flag))
