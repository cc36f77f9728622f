"""Filling a template. No page has a script, and each one's policy forbids any."""

import jinja2

from deadpan.text.terminal import without_controls


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def _as_shown(value: object) -> object:
    """Control and direction characters in a user's text could reorder the page around them."""
    return without_controls(value.replace("\r\n", "\n")) if type(value) is str else value


def render_page(template: str, **values: object) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("deadpan.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_as_shown,
        lstrip_blocks=True,
    )
    formats = {"number": "{:,.0f}", "signed": "{:+.2f}", "css": "{:.2%}", "figure": "{:.3f}"}
    environment.filters |= {name: form.format for name, form in formats.items()} | {"percent": percent}
    return environment.get_template(template).render(values).encode(errors="replace")
