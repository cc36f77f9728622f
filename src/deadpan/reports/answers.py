"""The plain sentences with which a report opens: one answer for each of its questions."""

from typing import NamedTuple

from deadpan.errors import counted
from deadpan.insight.topics import LEAST_TEXTS
from deadpan.reports.findings import Findings, Grouping, Share, Timeline
from deadpan.reports.shares import Method, Part
from deadpan.reports.wording import day_of, listed, percent, points

_NAMED = 3  # topics or groups, in one sentence
_USELESS_WIDTH = 0.25


class Answer(NamedTuple):
    section: str  # the id of the section that has the details
    question: str
    text: str


def answers(findings: Findings) -> list[Answer]:
    """A question that the file has no column for is left out."""
    found = [
        Answer("share", "How much?", _how_much(findings.share)),
        Answer("sentiment", "How wrong is a literal reading?", _how_wrong(findings)),
        Answer("topics", "What about?", _what_about(findings)),
        Answer("time", "Is it rising?", _is_it_rising(findings.timeline) if findings.timeline else ""),
        Answer("groups", "Where?", " ".join(map(_where, findings.groupings))),
        Answer("follow-up", "Whom to call back?", _whom_to_call(findings)),
    ]
    return [answer for answer in found if answer.text]


def _how_much(share: Share) -> str:
    estimate, low, high = map(percent, share.estimate)
    rows = counted(share.rows, "row")
    flagged = f"The detector flagged {share.flagged:,} ({percent(share.flagged / share.rows)})."
    if share.method is Method.ALL_LABELLED:
        return f"By their labels, {estimate} of the {rows} are sarcastic. {flagged}"
    if share.labels and share.estimate.share == 0:
        return f"By {share.labels:,} labels, sarcasm is rare or absent: at most {high} of the {rows}. {flagged}"
    if share.labels:
        return f"About {estimate} of the {rows} are sarcastic ({low} to {high}), by {share.labels:,} labels. {flagged}"
    if not share.flagged and not share.estimate.share:
        return f"Of {rows}, the detector flagged none. It misses some sarcasm, so there could be up to {high}."
    if share.estimate.high - share.estimate.low > _USELESS_WIDTH:
        return (
            f"The detector flagged {share.flagged:,} of the {rows} ({percent(share.flagged / share.rows)}). "
            f"Without labels the true share is uncertain: perhaps {estimate}, but anywhere from {low} to {high}."
        )
    return f"About {estimate} of the {rows} are sarcastic, probably between {low} and {high}. {flagged}"


def _how_wrong(findings: Findings) -> str:
    gap = findings.sentiment
    if not gap:
        return ""
    if not gap.changed:
        return f"Not at all, as far as the model can tell: {percent(gap.literal.negative)} of rows are negative."
    shares = f"Read literally, {percent(gap.literal.negative)} of rows are negative. "
    shares += f"Read as they were meant, {percent(gap.intended.negative)} are."
    if not gap.changed_without_sarcasm:
        return f"{shares} Sarcasm makes that difference."
    sarcasm, other = (points(part.negative, signed=True) for part in (gap.from_sarcasm, gap.from_other_misreading))
    return f"{shares} Sarcasm accounts for {sarcasm} points of the difference, and other misreading for {other}."


def _what_about(findings: Findings) -> str:
    topics = [topic for topic in findings.topics if topic.words][:_NAMED]
    if topics:
        named = [f"“{topic.name}” ({percent(topic.share_of_flagged)})" for topic in topics]
        return f"The commonest {'topics' if len(topics) > 1 else 'topic'} of the flagged rows: {listed(named)}."
    if not findings.share.flagged:
        return ""
    if findings.share.flagged < LEAST_TEXTS:
        return "Too few rows are flagged to find topics."
    return "The flagged rows have too few words in common to form topics."


def _is_it_rising(timeline: Timeline) -> str:
    periods, trend = timeline.periods, timeline.trend
    if trend is None:
        return "There are too few dates, sarcastic rows or sincere rows to tell."
    first, last = (day_of(moment.astype("datetime64[D]").item()) for moment in timeline.span())
    span = f"Between {first} and {last}" if first != last else f"During {first}"
    change, low, high = (points(difference, signed=True) for difference in (trend.change, trend.low, trend.high))
    size = f"{change} points, probably between {low} and {high}"
    if trend.direction:
        verdict, verb = ("Yes.", "rose") if trend.direction > 0 else ("No, it is falling.", "fell")
        text = f"{verdict} {span} it {verb} from about {percent(trend.start)} to {percent(trend.end)}: {size}."
    else:
        text = f"No clear rise or fall. {span} the change was {size}."
    # In a rising series the last periods are the highest, which is no news.
    peaks = [index for index, part in enumerate(timeline.parts) if part.stands_out > 0 and part.estimate]
    if peaks and not trend.direction:
        peak = max(peaks, key=lambda index: share_of(timeline.parts[index]))
        week = "The week of " if periods.unit == "week" else ""
        text += f" {week}{periods.label(peak)} stands out, at {percent(share_of(timeline.parts[peak]))}."
    return text


def share_of(part: Part) -> float:
    """For ranking: the estimate, or -1 for a part with too few rows."""
    return part.estimate.share if part.estimate else -1.0


def _where(grouping: Grouping) -> str:
    above = sorted((group for group in grouping.groups if group.stands_out > 0), key=share_of, reverse=True)
    if not above:
        if sum(group.estimate is not None for group in grouping.groups) < 2:
            return f"By {grouping.column}, there are too few rows or groups to compare."
        return f"By {grouping.column}, no group has clearly more sarcasm than the rest."

    def described(group: Part) -> str:
        figure = percent(group.estimate.share) if group.estimate else f"{group.flagged} of {group.rows} rows flagged"
        return f"“{group.name}” ({figure})"

    named = list(map(described, above[:_NAMED]))
    if len(above) > _NAMED:
        named.append(f"{len(above) - _NAMED:,} more")
    return f"By {grouping.column}, {listed(named)} {'has' if len(above) == 1 else 'have'} clearly more than the rest."


def _whom_to_call(findings: Findings) -> str:
    complaints = findings.complaints
    if not findings.sentiment:
        return ""
    sampled = findings.sentiment_is_sampled
    if not complaints.rows:
        return f"No row{' of a random sample' * sampled} reads as praise or neutral while being a complaint."
    about = "About " if sampled else ""
    if complaints.rows == 1:
        return f"{about}1 row reads as praise or neutral, but looks like a complaint."
    flagged = "all" if complaints.flagged == complaints.rows else f"{about.lower()}{complaints.flagged:,}"
    return (
        f"{about}{complaints.rows:,} rows read as praise or neutral, but look like complaints. "
        f"The detector flags {flagged} of them as sarcastic."
    )
