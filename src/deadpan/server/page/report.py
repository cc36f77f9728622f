"""The report on a scored upload."""

from pathlib import Path
from typing import NamedTuple

from deadpan.detector import Detector
from deadpan.errors import DeadpanError
from deadpan.reports.build import build_report
from deadpan.reports.shares import LEAST_LABELS
from deadpan.server.page.choices import ReportChoices
from deadpan.server.page.labelling import write_labels
from deadpan.server.page.scoring import ScoredFile
from deadpan.server.page.tasks import Progress, ShowProgress


class ReportFiles(NamedTuple):
    page: Path
    follow_up: Path  # written only if the choices ask for it


def _option_of_named_column(message: str, choices: ReportChoices) -> str | None:
    """An error about a column's values is mended by choosing another column."""
    columns = choices.model_dump(include={"rating_column", "sentiment_column", "time_column", "by"})
    return next((option for option, column in columns.items() if column and repr(column) in message), None)


def write_report(
    detector: Detector, scored: ScoredFile, name: str, choices: ReportChoices, folder: Path, show: ShowProgress
) -> ReportFiles:
    """Labels count once there are enough for an estimate. `name` is the user's name for the file."""
    labels_path = None
    if sum(label is not None for label in choices.labels) >= LEAST_LABELS:
        labels_path = str(folder / "labels.jsonl")
        write_labels(Path(labels_path), scored.sample, choices.labels)

    def show_rows(rows: int, _: float | None) -> None:
        show(Progress("reporting", rows, rows / max(scored.record.rows, 1)))

    show_rows(0, None)
    files = ReportFiles(folder / "report.html", folder / f"follow-up{scored.result.suffix}")
    request = choices.report_request(labels_path, str(files.follow_up) if choices.follow_up else None)
    try:
        built = build_report(str(scored.result), scored.record, request, detector, progress=show_rows, name=name)
    except DeadpanError as error:
        error.option = error.option or _option_of_named_column(str(error), choices)
        raise
    files.page.write_bytes(built.html)
    return files
