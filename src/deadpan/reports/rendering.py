"""Filling a template. No page has a script, and each one's policy forbids any."""

from collections.abc import Sequence

import jinja2

from deadpan.errors import counted
from deadpan.reports.wording import percent, points
from deadpan.text.terminal import without_controls


def _as_shown(value: object) -> object:
    """Control and direction characters in a user's text could reorder the page around them."""
    return without_controls(value.replace("\r\n", "\n")) if type(value) is str else value


def render_page(template: str, notes: Sequence[str] = (), **values: object) -> bytes:
    """`notes` are the warnings that the terminal shows. Every page has a place for them."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("deadpan.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_as_shown,
        lstrip_blocks=True,
    )
    formats = {"number": "{:,.0f}", "signed": "{:+.2f}", "css": "{:.3%}", "figure": "{:.3f}"}
    environment.filters |= {name: form.format for name, form in formats.items()}
    environment.filters |= {"percent": percent, "points": points, "counted": counted}
    return environment.get_template(template).render(values, notes=notes).encode(errors="replace")
