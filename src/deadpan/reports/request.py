"""What a report is asked to show."""

from collections.abc import Sequence
from dataclasses import dataclass

from deadpan.errors import DeadpanError
from deadpan.reports.periods import PERIODS
from deadpan.tables.table import ReadOptions


@dataclass(frozen=True)
class ReportRequest:
    reading: ReadOptions
    by: Sequence[str] = ()
    time_column: str | None = None
    time_format: str | None = None
    rating_column: str | None = None
    low_rating: float | None = None
    labels_path: str | None = None
    label_column: str | None = None  # of the scored file itself, if there is no labels_path
    period: str | None = None
    sentiment_column: str | None = None  # the user's own literal sentiment, in place of the file's
    sentiment_range: tuple[float, float] | None = None
    follow_up_path: str | None = None  # where to write the complaints that read as praise or neutral
    notes: Sequence[str] = ()  # the caller's own warnings, which the page shows too
    names_flags: bool = False  # whether advice on the page may name the command line's flags

    def __post_init__(self) -> None:
        if self.period not in (None, *PERIODS):
            raise DeadpanError(f"--period is one of {', '.join(PERIODS)}, not {self.period!r}.", option="period")
        if self.period and not self.time_column:
            raise DeadpanError("--period needs dates. Name their column with --time-column.", option="time_column")
        if self.sentiment_range and not self.sentiment_column:
            raise DeadpanError("--sentiment-range needs a --sentiment-column.", option="sentiment_column")
        if self.sentiment_range and not 0 < abs(self.sentiment_range[1] - self.sentiment_range[0]) < float("inf"):
            raise DeadpanError("--sentiment-range takes two different numbers, such as 0 1.", option="sentiment_range")
