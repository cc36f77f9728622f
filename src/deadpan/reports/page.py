"""Findings as HTML."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deadpan.detector import Prediction
from deadpan.reports.answers import answers, share_of
from deadpan.reports.axes import date_ticks, share_ticks
from deadpan.reports.examples import Example, excerpt
from deadpan.reports.findings import Findings, Grouping, Timeline
from deadpan.reports.groups import SHOWN_GROUPS
from deadpan.reports.rendering import render_page
from deadpan.reports.request import ReportRequest
from deadpan.reports.shares import LEAST_ROWS, Method, Part
from deadpan.reports.wording import day_of
from deadpan.scoring.record import Record
from deadpan.stats.odds import clipped_logits, sigmoid

_MOST_STANDING_OUT = 50
_TREND_POINTS = 20


class ShownGroups(NamedTuple):
    shown: list[Part]  # highest first
    others: list[Part]


def _choose_groups(grouping: Grouping) -> ShownGroups:
    """The groups that stand out, then the largest."""
    groups = grouping.groups
    above = sorted((group for group in groups if group.stands_out > 0), key=share_of, reverse=True)
    below = sorted((group for group in groups if group.stands_out < 0), key=share_of)
    largest = sorted(groups, key=lambda group: -group.rows)
    standing_out = [*above, *below][:_MOST_STANDING_OUT]
    shown = list(dict.fromkeys([*standing_out, *largest]))[: max(SHOWN_GROUPS, len(standing_out) + 5)]
    names = {group.name for group in shown}
    return ShownGroups(
        sorted(shown, key=share_of, reverse=True), [group for group in groups if group.name not in names]
    )


def _trend_line(timeline: Timeline | None) -> list[tuple[float, float]]:
    """Points along a clear trend: how far across the chart, and the share there."""
    if not timeline or not timeline.trend or not timeline.trend.direction:
        return []
    start, end = clipped_logits(np.array([timeline.trend.start, timeline.trend.end]))
    shares = sigmoid(np.linspace(start, end, _TREND_POINTS))
    chart_start = np.datetime64(timeline.periods.starts[0], "h")
    first, last = ((moment - chart_start) / (timeline.periods.end - chart_start) for moment in timeline.span())
    return list(zip(np.linspace(first, last, _TREND_POINTS).tolist(), shares.tolist(), strict=True))


def _facts_of(example: Example, findings: Findings) -> list[str]:
    """A quoted row's groups, date and rating."""
    facts = [grouping.groups[grouping.of_rows[example.place]].name for grouping in findings.groupings]
    if findings.timeline and not np.isnat(findings.timeline.hours[example.place]):
        facts.append(day_of(findings.timeline.hours[example.place].item()))
    if findings.ratings and not np.isnan(findings.ratings.values[example.place]):
        facts.append(f"rated {findings.ratings.values[example.place]:g}")
    return facts


def render(
    name: str, findings: Findings, record: Record, request: ReportRequest, explained: Mapping[int, Prediction]
) -> bytes:
    """`explained` holds the explanations of quoted rows, by their places."""

    def pieces(example: Example) -> list[tuple[str, bool]]:
        prediction = explained.get(example.place)
        return excerpt(example.text, prediction.spans or () if prediction and example.flagged else ())

    return render_page(
        "report.html",
        name=name,
        findings=findings,
        notes=findings.notes,
        answers=answers(findings),
        record=record,
        request=request,
        follow_up_name=Path(request.follow_up_path or "").name,
        trend_line=_trend_line(findings.timeline),
        has_highlights=any(prediction.spans for prediction in explained.values()),
        pieces=pieces,
        facts_of=lambda example: _facts_of(example, findings),
        choose_groups=_choose_groups,
        share_ticks=share_ticks,
        date_ticks=date_ticks,
        Method=Method,
        least_rows=LEAST_ROWS,
    )
