"""Costly features that depend on one text alone, kept on disk so that folds, ablations and reruns share them."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from contextvars import ContextVar
from pathlib import Path

from deadpan.errors import DeadpanError

Progress = Callable[[str, int, int], None]

_CHUNK_TEXTS = 512
_progress: ContextVar[Progress | None] = ContextVar("progress", default=None)


@contextmanager
def caching(progress: Progress) -> Iterator[None]:
    """Only training and benchmarks turn the cache on, so prediction leaves nothing of a text on disk."""
    token = _progress.set(progress)
    try:
        yield
    finally:
        _progress.reset(token)


def _cache_file() -> Path:
    from platformdirs import user_cache_dir

    folder = Path(os.environ.get("DEADPAN_CACHE") or user_cache_dir("deadpan"))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder / "features.sqlite"


def remembered(
    stage: str, version: str, texts: Sequence[str], compute: Callable[[list[str]], list[bytes]]
) -> list[bytes]:
    """`version` must change whenever `compute` would give another result."""
    distinct = sorted(dict.fromkeys(texts), key=len)  # so that a chunk needs little padding
    found: dict[str, bytes] = {}
    if (progress := _progress.get()) is None:
        found.update(zip(distinct, compute(distinct) if distinct else [], strict=True))
        return [found[text] for text in texts]
    try:
        with closing(sqlite3.connect(_cache_file(), timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, value BLOB)")
            for start in range(0, len(distinct), _CHUNK_TEXTS):
                chunk = distinct[start : start + _CHUNK_TEXTS]
                found |= _through(database, f"{stage}\n{version}", chunk, compute)
                progress(stage, start + len(chunk), len(distinct))
    except sqlite3.Error as error:
        raise DeadpanError(f"The cache {_cache_file()} failed: {error}. Delete it, or set DEADPAN_CACHE.") from error
    return [found[text] for text in texts]


def _through(
    database: sqlite3.Connection, namespace: str, texts: list[str], compute: Callable[[list[str]], list[bytes]]
) -> dict[str, bytes]:
    keys = {text: hashlib.sha256(f"{namespace}\n{text}".encode()).digest()[:16] for text in texts}
    query = f"SELECT key, value FROM features WHERE key IN ({','.join('?' * len(keys))})"
    values = dict(database.execute(query, list(keys.values())))
    if missing := [text for text in texts if keys[text] not in values]:
        computed = list(zip((keys[text] for text in missing), compute(missing), strict=True))
        with database:
            database.executemany("INSERT OR REPLACE INTO features VALUES (?, ?)", computed)
        values.update(computed)
    return {text: values[key] for text, key in keys.items()}
