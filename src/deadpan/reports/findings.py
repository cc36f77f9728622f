"""Everything that a report says, as numbers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from deadpan.errors import DeadpanError
from deadpan.insight.prevalence import Errors
from deadpan.reports.breakdowns import Breakdown, by_period, low_rating
from deadpan.reports.examples import Example
from deadpan.reports.request import ReportRequest
from deadpan.reports.shares import Share, Shares
from deadpan.reports.survey import PRAISE, Survey
from deadpan.scoring.record import Record
from deadpan.stats.odds import Floats

_NEUTRAL = 0.05  # VADER's own convention
_BINS = 20


class Tone(NamedTuple):
    """The mean of some sentiments, and the share of each sign."""

    mean: float
    negative: float
    neutral: float
    positive: float


class Part(NamedTuple):
    name: str
    share: Share | None  # None for a period with no rows
    literal: Tone | None
    intended: Tone | None


class Section(NamedTuple):
    title: str
    parts: list[Part]
    rows_left_out: int


class HollowPraise(NamedTuple):
    """Praise that came with a low rating."""

    low: float
    low_rated: int
    praising: int
    flagged: int
    examples: list[Example]


@dataclass(frozen=True)
class Findings:
    rows: int
    unscored: int
    foreign: int
    labels_unused: int
    share: Share
    errors_here: Errors | None
    histogram: list[int]
    literal: Tone | None
    intended: Tone | None
    turned: int  # rows that read as positive and were meant as negative
    groups: list[Section]
    periods: Section | None
    strongest: list[Example]
    hollow_praise: HollowPraise | None


def _tone(sentiments: Floats) -> Tone | None:
    if not len(known := sentiments[~np.isnan(sentiments)]):
        return None
    negative, positive = float(np.mean(known <= -_NEUTRAL)), float(np.mean(known >= _NEUTRAL))
    return Tone(float(known.mean()), negative, max(1 - negative - positive, 0), positive)


def _hollow_praise(survey: Survey, request: ReportRequest) -> HollowPraise | None:
    if not request.rating_column:
        return None
    ratings = survey.numbers("rating")
    low = low_rating(ratings, request.rating_column) if request.low_rating is None else request.low_rating
    praising = (ratings <= low) & (survey.numbers("literal") >= PRAISE)
    flagged = int(survey.numbers("flag")[praising].sum())
    examples = survey.hollow_praise[low].examples()
    return HollowPraise(low, int((ratings <= low).sum()), int(praising.sum()), flagged, examples)


def find(survey: Survey, record: Record, request: ReportRequest) -> Findings:
    probabilities, literal, intended = map(survey.numbers, ("probability", "literal", "intended"))
    if not survey.counted:
        raise DeadpanError(
            f"There is nothing to report: of {survey.rows:,} rows, {survey.unscored:,} weren't scored "
            f"and {survey.foreign:,} aren't English. Check that the right column was scored."
        )
    labels = survey.labels() if request.labels_path or request.label_column else None
    shares = Shares(probabilities, survey.numbers("flag") == 1, labels, record.known_errors)
    whole = shares.of(slice(None))
    assert whole

    def section(breakdown: Breakdown) -> Section:
        selections = ((name, breakdown.parts == number) for number, name in enumerate(breakdown.names))
        parts = [Part(name, shares.of(rows), _tone(literal[rows]), _tone(intended[rows])) for name, rows in selections]
        return Section(breakdown.title, parts, int((breakdown.parts < 0).sum()))

    periods = by_period(survey.times.hours())
    if request.time_column and not periods:
        raise DeadpanError(f"Column {request.time_column!r} holds no date. Give --time-column another.")
    return Findings(
        rows=survey.rows,
        unscored=survey.unscored,
        foreign=survey.foreign,
        labels_unused=survey.sample.unlabelled + survey.sample.unmatched if survey.sample else 0,
        share=whole,
        errors_here=shares.errors_here,
        histogram=np.histogram(probabilities, _BINS, (0, 1))[0].tolist(),
        literal=_tone(literal),
        intended=_tone(intended),
        turned=int(((literal >= _NEUTRAL) & (intended <= -_NEUTRAL)).sum()),
        groups=[section(groups.breakdown()) for groups in survey.groups.values()],
        periods=section(periods) if periods else None,
        strongest=[example for example in survey.strongest.examples() if example.flagged],
        hollow_praise=_hollow_praise(survey, request),
    )
