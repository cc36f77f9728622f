"""A report's figures as JSON. Shares run from 0 to 1."""

import json

from deadpan.insight.prevalence import Estimate
from deadpan.reports.answers import answers
from deadpan.reports.findings import Findings, Timeline
from deadpan.reports.sentiment import SentimentGap, Tones
from deadpan.reports.shares import Part
from deadpan.reports.topics import Topic

_COMPARISONS = {1: "higher", -1: "lower", 0: None}
_DIRECTIONS = {1: "rising", -1: "falling", 0: "unclear"}


def _interval(estimate: Estimate | None) -> dict[str, float | None]:
    return dict(zip(("estimate", "low", "high"), estimate or (None, None, None), strict=True))


def _part(part: Part) -> dict[str, object]:
    counts = {"name": part.name, "rows": part.rows, "flagged": part.flagged}
    return {**counts, **_interval(part.estimate), "stands_out": _COMPARISONS[part.stands_out]}


def _topic(topic: Topic) -> dict[str, object]:
    examples = [{"row": example.row, "text": example.text} for example in topic.examples]
    return {"name": topic.name, **topic._asdict(), "examples": examples}


def _sentiment(gap: SentimentGap) -> dict[str, object]:
    return {name: value._asdict() if isinstance(value, Tones) else value for name, value in gap._asdict().items()}


def _time(timeline: Timeline) -> dict[str, object]:
    trend = timeline.trend
    return {
        "period": timeline.periods.unit,
        "periods": list(map(_part, timeline.parts)),
        "trend": trend and {**trend._asdict(), "direction": _DIRECTIONS[trend.direction]},
    }


def as_json(findings: Findings) -> bytes:
    """It lists every group, where the page may show only some."""
    share, complaints, praise = findings.share, findings.complaints, findings.low_rated_praise
    figures = {
        "rows": findings.rows,
        "counted": share.rows,
        "flagged": share.flagged,
        "share": {**_interval(share.estimate), "method": share.method.value, "labels": share.labels},
        "sentiment": findings.sentiment and _sentiment(findings.sentiment),
        "topics": list(map(_topic, findings.topics)),
        "time": findings.timeline and _time(findings.timeline),
        "groups": {grouping.column: list(map(_part, grouping.groups)) for grouping in findings.groupings},
        "follow_up": {
            "rows": complaints.rows,
            "flagged": complaints.flagged,
            "exact": not findings.sentiment_is_sampled,
        },
        "low_rated_praise": praise
        and {"low_rated": praise.low_rated, "rows": praise.praising, "flagged": praise.flagged},
        "answers": {answer.question: answer.text for answer in answers(findings)},
        "warnings": findings.notes,
    }
    return (json.dumps(figures, indent=1, allow_nan=False) + "\n").encode()
