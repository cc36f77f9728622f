"""Downloading a corpus's file, whole and unchanged or not at all."""

import gzip
import hashlib
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from deadpan.atomic import replace_on_success
from deadpan.corpora.catalogue import Download, locate
from deadpan.errors import DeadpanError

_TIMEOUT_SECONDS = 60


def fetch(download: Download, folder: Path, file: str) -> bool:
    """Tells whether it had to be downloaded."""
    if present := locate(folder, file):
        with gzip.open(present) if present.suffix == ".gz" else present.open("rb") as stream:
            if hashlib.sha256(stream.read(download.size + 1)).hexdigest() != download.sha256:
                raise DeadpanError(f"{present} differs from the published file. Move it away, and fetch it again.")
        return False
    try:
        with urlopen(download.url, timeout=_TIMEOUT_SECONDS) as response:
            content = response.read(download.size + 1)
    except (OSError, HTTPException) as error:
        raise DeadpanError(f"{download.url} couldn't be fetched: {error}. Check your connection.") from error
    if hashlib.sha256(content).hexdigest() != download.sha256:
        raise DeadpanError(f"What came from {download.url} doesn't match its checksum, so it wasn't kept. Try again.")
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    with replace_on_success(folder / file) as target:
        target.write(content)
    return True
