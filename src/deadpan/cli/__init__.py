"""The command line: one thin module per command."""

import errno
import io
import os
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from deadpan import __version__
from deadpan.cli.console import discard_if_unwritable, messages_told, tell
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


def _replace_closed_streams() -> None:
    """Python gives None for a standard stream that was closed. Reading or writing a result there must fail cleanly."""
    # Each new file takes the lowest free descriptor, so no output can later be mistaken for a standard stream.
    if sys.stdin is None:
        sys.stdin = os.fdopen(os.open(os.devnull, os.O_RDONLY))
    if sys.stdout is None:
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")


def _run(arguments: list[str]) -> None:
    try:
        # Otherwise on Windows, %OS% and * would be replaced even inside a text. predict expands its own patterns.
        _app(arguments)(prog_name="deadpan", windows_expand_args=False)
    finally:
        sys.stdout.flush()  # so that a full disk shows here, and not while Python exits


def main() -> None:
    # Exiting by exception lets a half-written output be cleared away.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    _replace_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    messages_told.clear()
    try:
        _run(sys.argv[1:])
    except DeadpanError as error:
        tell(f"Error: {error}")
        sys.exit(2)
    except BrokenPipeError:  # the reader has all that it wants, as with head
        discard_if_unwritable(sys.stdout)
        sys.exit(1)
    except OSError as error:
        cause = "standard output is closed" if error.errno == errno.EBADF else error.strerror or error
        tell(f"Error: {error.filename}: {cause}." if error.filename else f"Error: {cause}.")
        discard_if_unwritable(sys.stdout)
        sys.exit(2)
