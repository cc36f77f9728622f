"""Writing an HTML page where a user asks."""

import sys
from pathlib import Path

from deadpan.atomic import check_writable, is_device_or_pipe, replace_on_success
from deadpan.cli.console import tell
from deadpan.errors import DeadpanError
from deadpan.tables.formats import STANDARD_STREAM


def check_page_target(target: str) -> None:
    """A slip of the hand mustn't turn a table into a page."""
    if target == STANDARD_STREAM:
        return
    check_writable(Path(target))
    if Path(target).suffix.lower() not in (".html", ".htm") and not is_device_or_pipe(Path(target)):
        raise DeadpanError(f"A report is an HTML page. Give it a name that ends in .html, not {target!r}.")


def write_page(target: str, content: bytes) -> None:
    """Write a page, or its figures, whole or not at all. The target "-" is standard output."""
    if target == STANDARD_STREAM:
        sys.stdout.buffer.write(content)
        return
    with replace_on_success(Path(target)) as file:
        file.write(content)
    tell(f"Wrote {target}.")
