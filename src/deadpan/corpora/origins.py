"""Which files a mixture reads from the folder of corpora, and where each comes from."""

from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from deadpan.corpora.catalogue import CORPORA, Download, locate
from deadpan.corpora.parts import Mixture


class NeededFile(NamedTuple):
    file: str  # or a pattern; without .gz, since either form is read
    present: bool
    download: Download | None
    origin: str


def needed_files(mixture: Mixture, folder: Path) -> list[NeededFile]:
    """Once each. The mixture's own files lie beside it, and are left out."""
    downloads = {file: download for public in CORPORA.values() for file, download in public.downloads.items()}
    parts = [part for part in (*mixture.train, *mixture.unlabelled, *mixture.development) if not part.own]
    credits = {part.file.removesuffix(".gz"): part.credit for part in parts} | dict.fromkeys(mixture.exclude, "")
    needed = []
    for file, credit in credits.items():
        stated = [origin for pattern, origin in mixture.origins.items() if fnmatch(file, pattern)]
        download = downloads.get(file)
        origin = download.url if download else (stated[0] if stated else credit)
        needed.append(NeededFile(file, bool(locate(folder, file)) or any(folder.glob(file)), download, origin))
    return needed
