from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deadpan.cli import options
from deadpan.cli.console import describe, tell
from deadpan.detector import load, model_of
from deadpan.models.folder import check_replaceable, export_folder


def export(
    model: Annotated[str, Argument(metavar="MODEL", help="A shipped model's name, or a model folder.")],
    folder: Annotated[Path, Option("-o", "--output", help="The model folder to write.")],
    threshold: options.Threshold = None,
    base_rate: options.BaseRate = None,
) -> None:
    """Write a model as a complete folder, for a machine with no network."""
    check_replaceable(folder)
    detector = load(model, threshold, base_rate)
    export_folder(folder, model_of(detector).manifest, model_of(detector).scorer.files)
    megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    tell(f"{describe(detector)} Wrote {folder} ({megabytes:,.1f} MB).")
