"""Verdicts kept on disk as they arrive, so that none is paid for twice. The file holds hashes, and no text."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_cache_dir

from deadpan.errors import TemporaryError
from deadpan.llm.endpoint import Endpoint
from deadpan.llm.prompt import INSTRUCTIONS, Answer, Question


class VerdictCache:
    def __init__(self, database: sqlite3.Connection, endpoint: Endpoint) -> None:
        self._database = database
        self._endpoint = endpoint

    def key(self, question: Question) -> bytes:
        """Another server, model or prompt gives another key."""
        parts = [self._endpoint.url, self._endpoint.model, INSTRUCTIONS, question.as_message()]
        return hashlib.sha256("\0".join(parts).encode()).digest()[:16]

    def get(self, question: Question) -> Answer | None:
        row = self._database.execute("SELECT verdict FROM verdicts WHERE key = ?", [self.key(question)]).fetchone()
        return Answer(row[0]) if row else None

    def put(self, question: Question, verdict: Answer) -> None:
        with self._database:
            self._database.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", [self.key(question), verdict.value])


@contextmanager
def open_verdict_cache(endpoint: Endpoint) -> Iterator[VerdictCache]:
    """In the user's cache folder, or in DEADPAN_CACHE."""
    folder = Path(os.environ.get("DEADPAN_CACHE") or user_cache_dir("deadpan"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / "verdicts.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS verdicts (key BLOB PRIMARY KEY, verdict TEXT)")
            yield VerdictCache(database, endpoint)
    except sqlite3.Error as error:
        raise TemporaryError(f"The cache {path} failed: {error}. Delete it, or set DEADPAN_CACHE.") from error
