"""Tables inside .zip and .zst files."""

import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import PurePosixPath
from typing import IO

from deadpan.errors import DeadpanError, quoted
from deadpan.tables.formats import format_of


def open_zip_member(file: IO[bytes], name: str, stack: ExitStack) -> tuple[IO[bytes], zipfile.ZipInfo]:
    """The one table in an archive. Hidden files, and a README beside the table, don't count."""
    archive = stack.enter_context(zipfile.ZipFile(file))
    members = [
        member
        for member in archive.infolist()
        if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
    ]
    if len(members) > 1:
        members = [member for member in members if _is_table(PurePosixPath(member.filename))]
    if len(members) != 1:
        held = f"several tables: {quoted((member.filename for member in members), 5)}" if members else "no table"
        raise DeadpanError(f"{name} holds {held}. Unpack it, and give the files to read.")
    try:
        return stack.enter_context(archive.open(members[0])), members[0]
    except (RuntimeError, NotImplementedError) as error:
        raise DeadpanError(f"{name} has a password or an unusual compression. Unpack it first.") from error


def _is_table(path: PurePosixPath) -> bool:
    return format_of(path.name) is not None and path.stem.lower() not in ("readme", "license", "licence")


def zstd_pieces(file: IO[bytes], name: str, size: int) -> Iterator[bytes]:
    """The decompressed bytes, at most `size` at a time."""
    import pyarrow as pa

    try:
        stream = pa.CompressedInputStream(_Borrowed(file), "zstd")
        yield from iter(lambda: stream.read(size), b"")
    except OSError as error:
        raise DeadpanError(f"{name} can't be decompressed ({error}). Unpack it with: zstd -d --long=31") from error


class _Borrowed:
    """A file that Arrow may read, but not close."""

    closed = False

    def __init__(self, file: IO[bytes]) -> None:
        self.read = file.read

    def close(self) -> None:
        pass
