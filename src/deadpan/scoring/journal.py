"""What a run has scored so far, kept beside its output so that it can carry on after a kill.

The journal holds results, not output. A resumed run writes its output afresh, so every format resumes alike.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from deadpan.atomic import remove_partials
from deadpan.errors import DeadpanError, TemporaryError

JOURNAL_SUFFIX = ".deadpan.resume"

Fingerprint = dict[str, str]  # a digest for each of "input", "model" and "options"


def require_unchanged(earlier: object, now: Fingerprint, target: str) -> None:
    if changed := [part for part in now if not isinstance(earlier, dict) or earlier.get(part) != now[part]]:
        raise DeadpanError(
            f"{target} can't be resumed: the {' and the '.join(changed)} changed since it was begun. "
            "Put things back as they were, or leave out --resume to start afresh."
        )


class Journal:
    """A line of JSON for the fingerprint, then one for each batch."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def next_entry(self) -> object:
        """None at the end. A line that a kill cut short is dropped."""
        start = self._file.tell()
        line = self._file.readline()
        try:
            if line.endswith(b"\n"):
                return json.loads(line)
        except ValueError:
            pass
        self._file.seek(start)
        self._file.truncate()
        return None

    def add(self, entry: object) -> None:
        self._file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
        self._file.flush()


@contextmanager
def open_journal(target: str, fingerprint: Fingerprint, resume: bool, outputs: list[Path]) -> Iterator[Journal]:
    """The file stays only if the run could be finished later. `outputs` are cleared of a killed run's leavings."""
    path = Path(target + JOURNAL_SUFFIX)
    left_over = path.exists()
    resume = resume and left_over
    # It holds passages of the texts, so only its owner may read it.
    with open(path, "r+b" if resume else "w+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        journal = Journal(file)
        if (earlier := journal.next_entry()) is None:
            journal.add(fingerprint)
        else:
            require_unchanged(earlier, fingerprint, target)
        if left_over:
            for output in outputs:
                remove_partials(output)
        try:
            yield journal
        except TemporaryError:
            raise
        except DeadpanError:  # bad input would stop the next run too
            file.close()
            path.unlink()
            raise
    path.unlink()
