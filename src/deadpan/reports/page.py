"""Findings as HTML. The page has no script, and its policy forbids any."""

from collections.abc import Iterable, Mapping

import jinja2

from deadpan.detector import Prediction
from deadpan.reports.examples import excerpt
from deadpan.reports.findings import Findings, Part
from deadpan.reports.shares import LEAST_LABELS
from deadpan.scoring.record import Record
from deadpan.text.terminal import without_controls

_AXIS_TOPS = (0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0)


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def _axis_top(parts: Iterable[Part]) -> float:
    highest = max(max(share.estimate.high, share.flagged / share.rows) for part in parts if (share := part.share))
    return next(top for top in _AXIS_TOPS if top >= highest)


def _as_shown(value: object) -> object:
    """Control and direction characters in a user's text could reorder the page around them."""
    return without_controls(value.replace("\r\n", "\n")) if type(value) is str else value


def render(name: str, findings: Findings, record: Record, explained: Mapping[int, Prediction]) -> bytes:
    """`explained` holds the explanations of quoted rows, by row number."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_as_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": percent,
        "number": "{:,}".format,
        "signed": "{:+.2f}".format,
        "css": "{:.2%}".format,
    }
    page = environment.get_template("report.html").render(
        name=name,
        f=findings,
        record=record,
        explained=explained,
        excerpt=excerpt,
        axis_top=_axis_top,
        least_labels=LEAST_LABELS,
    )
    return page.encode(errors="replace")
