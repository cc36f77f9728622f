"""What a report is asked to show."""

from collections.abc import Sequence
from dataclasses import dataclass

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
