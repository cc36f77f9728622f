from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan.cli.console import as_columns, tell
from deadpan.corpora.catalogue import CORPORA, find_corpus, how_to_get, locate
from deadpan.errors import DeadpanError


def data(
    names: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="The corpora to fetch.")] = None,
    folder: Annotated[Path, Option("-o", "--output", help="The folder of corpora.")] = Path("corpora"),
) -> None:
    """List the public corpora, or fetch some."""
    from deadpan.corpora.fetch import fetch

    if not names:
        rows = [
            [
                name,
                "present" if locate(folder, own.train) else "can be fetched" if own.downloads else "by hand",
                own.credit,
            ]
            for name, own in CORPORA.items()
        ]
        print(as_columns([["Corpus", f"In {folder}", "Credit and terms"], *rows]))
        return
    by_hand = []
    for name, public in [(name, find_corpus(name)) for name in names]:
        for file, download in public.downloads.items():
            tell(f"{'Fetched' if fetch(download, folder, file) else 'Checked'} {folder / file}.")
        if not public.downloads and not locate(folder, public.train):
            by_hand.append(f"{name} can't be fetched for you. {how_to_get(name, folder)}")
        else:
            tell(f"{name}: {public.credit}.")
    if by_hand:
        raise DeadpanError("\n".join(by_hand))
