from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan.cli.console import as_columns, tell
from deadpan.corpora.catalogue import CORPORA, find_corpus, how_to_get, locate
from deadpan.corpora.origins import needed_files
from deadpan.errors import DeadpanError
from deadpan.recipes.config import read_mixture


def _gather(mixture: Path, folder: Path) -> None:
    """Lists the mixture's files, then fetches the missing ones that have a pinned source."""
    from deadpan.corpora.fetch import fetch

    needed = needed_files(read_mixture(mixture), folder)
    rows = [
        [own.file, "present" if own.present else "to be fetched" if own.download else "by hand", own.origin]
        for own in needed
    ]
    print(as_columns([["File", f"In {folder}", "Comes from"], *rows]))
    for own in needed:
        if own.download and not own.present:
            fetch(own.download, folder, own.file)
            tell(f"Fetched {folder / own.file}.")


def data(
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="The corpora to fetch.")] = None,
    folder: Annotated[Path, Option("-o", "--output", help="The folder of corpora.")] = Path("corpora"),
    mixture: Annotated[
        Path | None, Option("--mixture", help="Fetch what a mixture's TOML file needs, and say where the rest is from.")
    ] = None,
) -> None:
    """List the public corpora, or fetch some."""
    from deadpan.corpora.fetch import fetch

    if mixture:
        _gather(mixture, folder)
    elif not names:
        rows = [
            [
                name,
                "present" if locate(folder, own.train) else "can be fetched" if own.downloads else "by hand",
                own.credit,
            ]
            for name, own in CORPORA.items()
        ]
        print(as_columns([["Corpus", f"In {folder}", "Credit and terms"], *rows]))
    by_hand = []
    for name, public in [(name, find_corpus(name)) for name in names or []]:
        for file, download in public.downloads.items():
            tell(f"{'Fetched' if fetch(download, folder, file) else 'Checked'} {folder / file}.")
        if not public.downloads and not locate(folder, public.train):
            by_hand.append(f"{name} can't be fetched for you. {how_to_get(name, folder)}")
        else:
            tell(f"{name}: {public.credit}.")
    if by_hand:
        raise DeadpanError("\n".join(by_hand))
