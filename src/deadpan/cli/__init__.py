"""The command line: one thin module per command."""

import io
import signal
import sys
from typing import Annotated

import typer

from deadpan import __version__
from deadpan.cli.audit import audit
from deadpan.cli.bench import bench
from deadpan.cli.check import check
from deadpan.cli.console import tell
from deadpan.cli.data import data
from deadpan.cli.evaluate import evaluate
from deadpan.cli.predict import predict
from deadpan.cli.recipes import recipes
from deadpan.cli.report import report
from deadpan.cli.sample import sample
from deadpan.cli.serve import serve
from deadpan.cli.train import train
from deadpan.errors import DeadpanError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (check, predict, report, sample, train, evaluate, serve, audit, recipes, data, bench):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"deadpan {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find sarcasm in English text."""


def main() -> None:
    # Exiting by exception lets a half-written output be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="deadpan")
    except DeadpanError as error:
        tell(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        tell(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error.strerror or error}.")
        sys.exit(2)
