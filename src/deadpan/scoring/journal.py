"""What a run has scored so far, kept beside its output so that it can carry on after a kill.

The journal holds results, not output. A resumed run writes its output afresh, so every format resumes alike.
A run holds a lock on its journal, which keeps a second run away from the same output.
"""

import json
import os
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from deadpan.atomic import remove_partials
from deadpan.errors import DeadpanError, TemporaryError

JOURNAL_SUFFIX = ".deadpan.resume"
FINGERPRINT_VERSION = "2"  # the first had no "version"

Fingerprint = dict[str, str]  # its "version", and a digest for each of "input", "model" and "options"
Results = list[list[object]]  # for a batch, the values of each column that comes from the model


def require_unchanged(earlier: object, now: Fingerprint, target: str) -> None:
    """Refuse to carry on from a run whose fingerprint was another."""
    if not isinstance(earlier, dict) or earlier.get("version") != now["version"]:
        raise DeadpanError(
            f"{target} can't be resumed: it was begun by another version of Deadpan, or from a pipe. "
            "Leave out --resume to start afresh."
        )
    changed = [part for part in now if earlier.get(part) != now[part]]
    if changed:
        raise DeadpanError(
            f"{target} can't be resumed: the {' and the '.join(changed)} changed since it was begun. "
            "Put things back as they were, or leave out --resume to start afresh."
        )


class Journal:
    """A line of JSON for the fingerprint, then one for each batch: a checksum of its texts, and their results."""

    def __init__(self, file: IO[bytes], target: str) -> None:
        self._file = file
        self._target = target

    def begin(self, fingerprint: Fingerprint) -> None:
        earlier = self._read_line()
        if earlier is None:
            self._write_line(fingerprint)
        else:
            require_unchanged(earlier, fingerprint, self._target)

    def saved_results(self, texts: Sequence[str]) -> Results | None:
        """Those of the next batch, which must have had these texts. None once the saved batches are used up."""
        entry = self._read_line()
        if entry is None:
            return None
        if not isinstance(entry, dict) or entry.get("texts") != _checksum(texts):
            raise DeadpanError(f"The saved progress of {self._target} doesn't fit its input. Run the command again.")
        return entry["results"]

    def save_results(self, texts: Sequence[str], results: Results) -> None:
        self._write_line({"texts": _checksum(texts), "results": results})

    def _read_line(self) -> object:
        """None at the end. A line that a kill cut short is dropped."""
        start = self._file.tell()
        line = self._file.readline()
        if line.endswith(b"\n"):
            with suppress(ValueError):
                return json.loads(line)
        self._file.seek(start)
        self._file.truncate()
        return None

    def _write_line(self, entry: object) -> None:
        self._file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
        self._file.flush()


def _checksum(texts: Sequence[str]) -> int:
    return zlib.crc32("\0".join(texts).encode(errors="surrogatepass"))


@contextmanager
def open_journal(
    target: str, fingerprint: Fingerprint | None, resume: bool, outputs: list[Path]
) -> Iterator[Journal | None]:
    """Claim the output, and clear away what a killed run left of `outputs`.

    The file stays only if the run could be finished later. One with no fingerprint can't be, so it gets no journal.
    """
    path = Path(target + JOURNAL_SUFFIX)
    left_over = path.exists()
    with _open_locked(path, target) as file:
        if not resume:
            file.truncate()
        journal = None
        if fingerprint:
            journal = Journal(file, target)
            journal.begin(fingerprint)
        if left_over:
            for output in outputs:
                remove_partials(output)
        try:
            yield journal
        except BaseException as error:
            is_bad_input = isinstance(error, DeadpanError) and not isinstance(error, TemporaryError)
            if is_bad_input or not journal:  # bad input would stop the next run too
                _remove(path, file)
            raise
        _remove(path, file)


def _open_locked(path: Path, target: str) -> IO[bytes]:
    while True:
        try:
            # It holds passages of the texts, so only its owner may read it.
            file = open(path, "r+b", opener=lambda name, flags: os.open(name, flags | os.O_CREAT, 0o600))  # noqa: SIM115
        except OSError as error:
            raise DeadpanError(f"{target} can't be written: {error.strerror}. Write elsewhere.") from error
        if not _try_lock(file):
            file.close()
            raise DeadpanError(f"Another job is writing {target}. Wait for it to end, or name another output with -o.")
        # The job that held the lock may have removed the file just after it was opened here.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                return file
        file.close()


def _try_lock(file: IO[bytes]) -> bool:
    """False if another job holds the lock. The system releases it when the file is closed or the process ends."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    except OSError:  # some network file systems have no locks
        pass
    return True


def _remove(path: Path, file: IO[bytes]) -> None:
    if sys.platform == "win32":  # which can't remove an open file. Elsewhere the lock is held to the end
        file.close()
    path.unlink(missing_ok=True)
