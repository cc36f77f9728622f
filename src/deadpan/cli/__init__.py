"""The command line: one thin module per command."""

import io
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from deadpan import __version__
from deadpan.cli.console import messages_told, tell
from deadpan.errors import DeadpanError

_COMMANDS = (
    *("check", "predict", "report", "sample", "label"),
    *("train", "evaluate", "export", "serve"),
    *("audit", "recipes", "data", "bench"),
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"deadpan {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Find sarcasm in English text."""


def _app(arguments: list[str]) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    # Loading only the command that was asked for shortens its start.
    for name in [name for name in _COMMANDS if [name] == arguments[:1]] or _COMMANDS:
        app.command()(getattr(import_module(f"{__name__}.{name}"), name))
    return app


def main() -> None:
    # Exiting by exception lets a half-written output be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    messages_told.clear()
    try:
        _app(sys.argv[1:])(prog_name="deadpan")
    except DeadpanError as error:
        tell(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        tell(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error.strerror or error}.")
        sys.exit(2)
