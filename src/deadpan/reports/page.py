"""Findings as HTML."""

from collections.abc import Iterable, Mapping

from deadpan.detector import Prediction
from deadpan.reports.examples import excerpt
from deadpan.reports.findings import Findings, Part
from deadpan.reports.rendering import render_page
from deadpan.reports.shares import LEAST_LABELS
from deadpan.scoring.record import Record

_AXIS_TOPS = (0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1.0)


def _axis_top(parts: Iterable[Part]) -> float:
    highest = max(max(share.estimate.high, share.flagged / share.rows) for part in parts if (share := part.share))
    return next(top for top in _AXIS_TOPS if top >= highest)


def render(name: str, findings: Findings, record: Record, explained: Mapping[int, Prediction]) -> bytes:
    """`explained` holds the explanations of quoted rows, by row number."""
    return render_page(
        "report.html",
        name=name,
        f=findings,
        record=record,
        explained=explained,
        excerpt=excerpt,
        axis_top=_axis_top,
        least_labels=LEAST_LABELS,
    )
