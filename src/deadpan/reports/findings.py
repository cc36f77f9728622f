"""Everything that a report says, as numbers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.detector import Detector
from deadpan.errors import counted
from deadpan.insight.customers import reads_like_customers
from deadpan.insight.prevalence import Errors, Estimate
from deadpan.insight.trends import Trend
from deadpan.llm.prompt import count_answers
from deadpan.reports.examples import Example, varied
from deadpan.reports.periods import Hours, Periods, by_period
from deadpan.reports.ratings import Ratings, read_scale
from deadpan.reports.request import ReportRequest
from deadpan.reports.sentiment import PRAISE, SentimentGap, hidden_complaints, sentiment_gap
from deadpan.reports.shares import Doubt, Method, Part, Shares
from deadpan.reports.survey import Survey
from deadpan.reports.topics import Topic, topics_of
from deadpan.scoring.record import Record

_QUOTED = 8
_QUOTED_BRIEFLY = 5


class Share(NamedTuple):
    """Of the whole file."""

    rows: int
    flagged: int
    estimate: Estimate
    labels: int  # that the estimate rests on. 0 if it is a corrected count of flags.
    method: Method
    doubt: Doubt | None
    sets: list[Errors]  # the development sets behind a corrected count
    labelled_errors: Errors | None
    compares_labels: bool  # whether the trend and the groups that stand out were found by labels, not by flags


class Grouping(NamedTuple):
    column: str
    groups: list[Part]
    of_rows: NDArray[np.int32]


class Timeline(NamedTuple):
    periods: Periods
    parts: list[Part]
    trend: Trend | None
    hours: Hours  # of each row

    def span(self) -> tuple[np.datetime64, np.datetime64]:
        """The first time and the last."""
        return np.nanmin(self.hours), np.nanmax(self.hours)


class Complaints(NamedTuple):
    """The rows that read as praise or neutral, but are complaints."""

    rows: int  # scaled up, if only a sample has sentiments
    flagged: int
    places: NDArray[np.intp]  # most certain first
    spared_by_rating: int  # rows that would be among them, but for their high rating
    examples: list[Example]


class LowRatedPraise(NamedTuple):
    low_rated: int
    praising: int
    flagged: int
    examples: list[Example]


@dataclass(frozen=True)
class Findings:
    rows: int
    unscored: int
    foreign: int
    notes: list[str]  # warnings, for the terminal and the page alike
    share: Share
    sentiment: SentimentGap | None
    sentiment_is_sampled: bool
    complaints: Complaints
    topics: list[Topic]
    topics_read: int  # flagged rows, from which the topics were found
    timeline: Timeline | None
    groupings: list[Grouping]
    ratings: Ratings | None
    low_rated_praise: LowRatedPraise | None
    most_sarcastic: list[Example]

    def quoted_rows(self) -> list[Example]:
        praise = self.low_rated_praise.examples if self.low_rated_praise else []
        of_topics = [example for topic in self.topics for example in topic.examples]
        return list(dict.fromkeys([*self.most_sarcastic, *of_topics, *self.complaints.examples, *praise]))


def find(survey: Survey, record: Record, request: ReportRequest, detector: Detector | None) -> Findings:
    """Give a survey that has been finished."""
    notes = [*request.notes, *_rows_left_out(survey), *_second_opinion(record)]
    flags = survey.numbers("flag") == 1
    flagged = int(flags.sum())
    labels = np.full(survey.counted, np.nan)
    if survey.labels:
        labels, label_notes = survey.labels.finish(survey.counted)
        notes += label_notes
    background, flagged_sample = survey.random_rows.items(), survey.random_flagged_rows.items()
    like_customers = reads_like_customers([example.text for example in background])
    shares = Shares(survey.numbers("probability"), flags, labels, record.known_errors, like_customers, record.base_rate)
    if shares.doubt:
        notes.append(f"{shares.doubt.value}, so the estimate needs a labelled sample.")

    timeline = None
    if survey.dates:
        hours, date_notes = survey.dates.finish()
        notes += date_notes
        timeline = _timeline(hours, shares, flagged, request.period)
    ratings = None
    if request.rating_column:
        ratings = read_scale(survey.numbers("rating"), request.rating_column, request.low_rating)
        notes += ratings.notes
    sentiment, complaints = _sentiment(survey, ratings)

    return Findings(
        rows=survey.rows,
        unscored=survey.unscored,
        foreign=survey.foreign,
        notes=notes,
        share=Share(
            rows=survey.counted,
            flagged=flagged,
            estimate=shares.estimate,
            labels=shares.labels,
            method=shares.method,
            doubt=shares.doubt,
            sets=shares.sets,
            labelled_errors=shares.labelled_errors,
            compares_labels=shares.compares_labels,
        ),
        sentiment=sentiment,
        sentiment_is_sampled=survey.sentiment_is_sampled,
        complaints=complaints,
        topics=topics_of(flagged_sample, flagged, background, detector, record.strip_quotes),
        topics_read=len(flagged_sample),
        timeline=timeline,
        groupings=[
            Grouping(column.name, shares.of_parts(column.names(), column.groups()), column.groups())
            for column in survey.groups.values()
        ],
        ratings=ratings,
        low_rated_praise=ratings and _low_rated_praise(survey, ratings),
        most_sarcastic=varied(survey.most_sarcastic.best_first(), _QUOTED),
    )


def _rows_left_out(survey: Survey) -> list[str]:
    reasons = {"not scored, with a text that is blank or too long": survey.unscored, "not English": survey.foreign}
    notes = [f"Left out as {reason}: {counted(rows, 'row')}." for reason, rows in reasons.items() if rows]
    if survey.foreign and survey.language_was_spot_checked:
        notes.append(
            "In so large a file, unflagged rows are only spot-checked for language, so a few more may be foreign."
        )
    return notes


def _second_opinion(record: Record) -> list[str]:
    opinion = record.second_opinion
    if not opinion or not opinion.answers:
        return []
    return [
        f"The language model {opinion.model} reread the {counted(sum(opinion.answers.values()), 'row')} that scored "
        f"highest ({count_answers(opinion.answers)}), and its verdicts are their flags. Before it, "
        f"{opinion.first_flagged:,} were flagged. Its errors aren't known, so the estimates don't use its verdicts."
    ]


def _timeline(hours: Hours, shares: Shares, flagged: int, unit: str | None) -> Timeline:
    periods = by_period(hours, flagged, unit)
    names = [periods.name(index) for index in range(len(periods.starts))]
    return Timeline(periods, shares.of_parts(names, periods.of_rows), shares.trend(hours), hours)


def _sentiment(survey: Survey, ratings: Ratings | None) -> tuple[SentimentGap | None, Complaints]:
    literal, intended = survey.numbers("literal"), survey.numbers("intended")
    probabilities, flags = survey.numbers("probability"), survey.numbers("flag") == 1
    complaints = hidden_complaints(literal, intended)
    # Someone who gives a high rating isn't complaining, even in jest. Such a row keeps its literal sentiment.
    spared = complaints & (ratings.values >= ratings.high if ratings else False)
    gap = sentiment_gap(literal, np.where(spared, literal, intended), flags)

    places = np.flatnonzero(complaints & ~spared)
    places = places[np.lexsort((-probabilities[places], intended[places]))]
    scale = survey.counted / len(survey.random_rows.items()) if survey.sentiment_is_sampled else 1
    rows, flagged, rows_spared = (
        round(scale * int(count)) for count in (len(places), flags[places].sum(), spared.sum())
    )
    examples = (example for example in survey.surest_complaints.best_first() if not spared[example.place])
    return gap, Complaints(rows, flagged, places, rows_spared, varied(examples, _QUOTED_BRIEFLY))


def _low_rated_praise(survey: Survey, ratings: Ratings) -> LowRatedPraise:
    low_rated = ratings.values <= ratings.low
    praising = low_rated & (survey.numbers("literal") >= PRAISE)
    examples = (example for example in survey.low_rated_praise[ratings.low].best_first() if praising[example.place])
    flagged = int(survey.numbers("flag")[praising].sum())
    return LowRatedPraise(int(low_rated.sum()), int(praising.sum()), flagged, varied(examples, _QUOTED_BRIEFLY))
