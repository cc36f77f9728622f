"""Where a table's bytes come from, and their decoding."""

import codecs
import gzip
import io
import os
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from typing import IO, cast

import webencodings

from deadpan.errors import DeadpanError
from deadpan.tables.archives import open_zip_member, zstd_pieces
from deadpan.tables.formats import STANDARD_STREAM, is_gzipped, is_zip, is_zstd

MAX_RECORD_CHARACTERS = 50_000_000

_CHUNK_BYTES = 1 << 16


class Source:
    """`name` is for messages. `file_name` tells the format: for a zip archive, it is the name of the table inside."""

    def __init__(self, path: str, encoding: str | None, stack: ExitStack) -> None:
        self.name = "standard input" if path == STANDARD_STREAM else path
        self.file_name = path
        self._encoding = _look_up(encoding or "utf-8")
        # Excel takes a CSV with no mark for the local encoding. It is known once the first bytes are read.
        self.needs_byte_order_mark = self._encoding.codec_info.name != "utf-8"
        self._stack = stack
        self._file: IO[bytes] = sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(open(path, "rb"))  # noqa: PTH123, SIM115
        self._size: int | None = None
        if is_zip(path):
            self._file, member = open_zip_member(self.rewound(), path, stack)
            self.file_name, self._size = member.filename, member.file_size

    def first_byte(self) -> bytes:
        return cast(io.BufferedReader, self._file).peek(64).removeprefix(codecs.BOM_UTF8).lstrip()[:1]

    def rewound(self, random_access: bool = False) -> IO[bytes]:
        """The bytes from their start, for a second pass or random access. What can't give that is copied to disk."""
        is_compressed = isinstance(self._file, zipfile.ZipExtFile)
        if not self._file.seekable() or (random_access and is_compressed):
            copy = self._stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(self._file, copy)
            self._file = copy
        self._file.seek(0)
        return self._file

    def fraction_read(self) -> float | None:
        if not self._file.seekable():
            return None
        size = os.fstat(self._file.fileno()).st_size if self._size is None else self._size
        return self._file.tell() / max(size, 1)

    def chunks(self) -> Iterator[str]:
        """The decoded text, in pieces of any length."""
        pieces = self._pieces()
        first = next(pieces, b"")
        self.needs_byte_order_mark |= first.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        try:
            yield from webencodings.iter_decode(chain([first], pieces), self._encoding, errors="strict")[0]
        except UnicodeError as error:
            raise self.wrong_encoding(getattr(error, "encoding", self._encoding.name)) from error

    def _pieces(self) -> Iterator[bytes]:
        if is_zstd(self.file_name):
            return zstd_pieces(self._file, self.name, _CHUNK_BYTES)
        stream = gzip.GzipFile(fileobj=self._file) if is_gzipped(self.file_name) else self._file
        return iter(lambda: cast(io.BufferedIOBase, stream).read1(_CHUNK_BYTES), b"")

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
