"""Files that are written whole or not at all."""

import glob
import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from deadpan.errors import DeadpanError, TemporaryError

_OPEN_FILES_ARE_LOCKED = os.name == "nt"
_IN_USE = "is open in another program, such as Excel, or is read-only. Close it, or write elsewhere."


def _hidden_prefix(path: Path) -> str:
    return f".{path.name[:40]}.{zlib.crc32(os.fsencode(path.name)):08x}."


def hidden_sibling(path: Path) -> Path:
    """A free name on the same file system, so that renaming it to `path` is atomic."""
    return path.with_name(f"{_hidden_prefix(path)}{secrets.token_hex(4)}.partial")


def remove_partials(path: Path) -> None:
    """Remove what a killed process left while writing `path`."""
    target = path.resolve()
    for partial in target.parent.glob(f"{glob.escape(_hidden_prefix(target))}*.partial"):
        partial.unlink()


def check_writable(path: Path) -> None:
    """Refuse now, before any long work, a path that could not be written at its end."""
    if path.is_dir():
        raise DeadpanError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise DeadpanError(f"The folder {path.parent} doesn't exist. Create it, or write elsewhere.")
    if _OPEN_FILES_ARE_LOCKED and path.is_file():
        try:
            path.open("r+b").close()
        except PermissionError as error:
            raise DeadpanError(f"{path} {_IN_USE}") from error


def is_device_or_pipe(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replace_on_success(path: Path) -> Iterator[IO[bytes]]:
    """A stream to a hidden file, which takes the place of `path` if the block ends without an error."""
    if is_device_or_pipe(path):
        with path.open("wb") as stream:
            yield stream
        return
    check_writable(path)
    target = path.resolve()  # write through a link, not over it
    partial = hidden_sibling(target)
    try:
        try:
            stream = partial.open("xb")
        except OSError as error:
            raise DeadpanError(f"{path} can't be written: {error.strerror}. Write elsewhere.") from error
        with stream:
            if target.exists():
                shutil.copymode(target, partial)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        try:
            partial.replace(target)
        except PermissionError as error:
            raise TemporaryError(f"{path} {_IN_USE}") from error
    finally:
        partial.unlink(missing_ok=True)
