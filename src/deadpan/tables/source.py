"""Where a table's bytes come from, and their decoding."""

import codecs
import gzip
import io
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO, cast

import webencodings

from deadpan.errors import DeadpanError
from deadpan.tables.formats import STANDARD_STREAM, is_gzipped

MAX_RECORD_CHARACTERS = 50_000_000

_CHUNK_BYTES = 1 << 16


class Source:
    def __init__(self, path: str, encoding: str | None, stack: ExitStack) -> None:
        self.name = "standard input" if path == STANDARD_STREAM else path
        self._gzipped = is_gzipped(path)
        self._encoding = _look_up(encoding or "utf-8")
        self._stack = stack
        self._file: IO[bytes] = sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(open(path, "rb"))  # noqa: PTH123, SIM115

    def first_byte(self) -> bytes:
        return cast(io.BufferedReader, self._file).peek(64).removeprefix(codecs.BOM_UTF8).lstrip()[:1]

    def rewound(self) -> IO[bytes]:
        """The bytes from their start, for formats that need two passes or random access. A pipe is copied to disk."""
        if not self._file.seekable():
            copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(self._file, copy)
            self._file = copy
        self._file.seek(0)
        return self._file

    def fraction_read(self) -> float | None:
        if not self._file.seekable():
            return None
        return self._file.tell() / max(os.fstat(self._file.fileno()).st_size, 1)

    def chunks(self) -> Iterator[str]:
        stream = cast(io.BufferedIOBase, gzip.GzipFile(fileobj=self._file) if self._gzipped else self._file)
        pieces = iter(lambda: stream.read1(_CHUNK_BYTES), b"")
        try:
            yield from webencodings.iter_decode(pieces, self._encoding, errors="strict")[0]
        except UnicodeError as error:
            raise self.wrong_encoding(getattr(error, "encoding", self._encoding.name)) from error

    def lines(self) -> Iterator[str]:
        return _split_lines(self.chunks(), self.name)

    def wrong_encoding(self, tried: str | None = None) -> DeadpanError:
        return DeadpanError(
            f"{self.name} is not {(tried or self._encoding.name).upper()} text. Name its encoding with --encoding, "
            "such as windows-1252 or utf-16-le. If it is no text file, give --input-format.",
            option="encoding",
        )


def _look_up(name: str) -> webencodings.Encoding:
    try:
        "".encode(name)  # refuses codecs that are not for text, such as zlib
        return webencodings.Encoding(name, codecs.lookup(name))
    except (LookupError, ValueError) as error:
        raise DeadpanError(
            f"--encoding {name!r} is not known. Try utf-8, windows-1252 or utf-16-le.", option="encoding"
        ) from error


def _split_lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    """Lines with their ends, which may be LF, CRLF or CR."""
    held: list[str] = []
    size = 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        if "\n" in chunk or "\r" in chunk:
            lines = io.StringIO("".join(held), newline="").readlines()
            held = [] if lines[-1].endswith("\n") else [lines.pop()]
            size = sum(map(len, held))
            yield from lines
        elif size > MAX_RECORD_CHARACTERS:
            raise DeadpanError(f"{name} has a line of over {MAX_RECORD_CHARACTERS:,} characters. Split it into rows.")
    yield from io.StringIO("".join(held), newline="")
