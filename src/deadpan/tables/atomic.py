"""Files that are written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from deadpan.errors import DeadpanError


def hidden_sibling(path: Path) -> Path:
    """A free name on the same file system, so that renaming it to `path` is atomic."""
    return path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.partial")


def is_device_or_pipe(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replace_on_success(path: Path) -> Iterator[IO[bytes]]:
    if is_device_or_pipe(path):
        with path.open("wb") as stream:
            yield stream
        return
    if path.is_dir():
        raise DeadpanError(f"{path} is a folder. Give the name of a file to write.")
    if not path.parent.is_dir():
        raise DeadpanError(f"The folder {path.parent} doesn't exist. Create it, or write elsewhere.")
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
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
