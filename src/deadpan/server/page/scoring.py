"""Scoring an upload: one pass to count and check its rows, and one to score them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from deadpan.detector import Detector, Prediction, model_of
from deadpan.errors import DeadpanError
from deadpan.sampling import Drawn
from deadpan.scoring.job import Listener, score_job
from deadpan.scoring.plan import Job
from deadpan.scoring.record import Record
from deadpan.server.page.choices import ScoringChoices
from deadpan.server.page.labelling import draw_sample
from deadpan.server.page.rows import RowWriter
from deadpan.server.page.tasks import Progress, ShowProgress
from deadpan.tables.formats import READ_ONLY_WORKBOOKS
from deadpan.tables.reading import open_table
from deadpan.tables.selection import select_texts

MAX_ROWS = 1_000_000
_SLICE_CHARACTERS = 20_000
_SLICE_TEXTS = 256


@dataclass(frozen=True)
class ScoredFile:
    source: Path
    choices: ScoringChoices
    result: Path
    rows_database: Path
    record: Record

    @cached_property
    def sample(self) -> list[Drawn]:
        return draw_sample(self.source, self.choices)


class _WatchedDetector(Detector):
    """Hands over its predictions in small slices, since a whole batch can take a minute."""

    def __init__(self, detector: Detector, watch: Callable[[list[Prediction]], None]) -> None:
        super().__init__(detector.name, model_of(detector))
        self._watch = watch

    def predict(self, texts: Any, contexts: Any = None, *options: Any, **more: Any) -> list[Prediction]:
        predictions = []
        for part in _slices(texts):
            scored = super().predict(texts[part], contexts and contexts[part], *options, **more)
            self._watch(scored)
            predictions += scored
        return predictions


def _slices(texts: Sequence[str]) -> Iterator[slice]:
    start = characters = 0
    for end, text in enumerate(texts, 1):
        characters += len(text)
        if characters >= _SLICE_CHARACTERS or end - start == _SLICE_TEXTS or end == len(texts):
            yield slice(start, end)
            start, characters = end, 0


def result_format(input_format: str) -> str:
    if input_format in READ_ONLY_WORKBOOKS:
        return "xlsx"
    return "csv" if input_format == "txt" else input_format


def score_file(
    detector: Detector, source: Path, choices: ScoringChoices, max_bytes: int, folder: Path, show: ShowProgress
) -> ScoredFile:
    """Writes the result and the database of its rows in `folder`, which may grow to `max_bytes`."""
    request = choices.scoring_request()
    rows_database = folder / "rows.sqlite"

    def refuse_if_too_large(*_: object) -> None:
        if writer.rows > MAX_ROWS or sum(path.stat().st_size for path in folder.iterdir()) > max_bytes:
            raise DeadpanError("This file is too large for the page. Split it, or use the command deadpan predict.")

    def watch(predictions: list[Prediction]) -> None:
        writer.add_predictions(predictions)
        show(Progress("scoring", writer.predictions, writer.predictions / writer.rows))

    show(Progress("reading"))
    with closing(RowWriter(rows_database)) as writer:
        with open_table(str(source), request.reading) as (table, format):
            selection = select_texts(table, request.reading.text_columns, request.context_column)
            for batch in table.batches:
                writer.add_rows(batch.rows(), selection.texts(batch), selection.contexts(batch) or [""] * len(batch))
                refuse_if_too_large()
                show(Progress("reading", writer.rows))
        show(Progress("scoring", 0, 0.0))
        result = folder / f"scored.{result_format(format)}"
        job = Job([str(source)], str(result))
        record = score_job(_WatchedDetector(detector, watch), job, request, Listener(progress=refuse_if_too_large))
        if writer.predictions != writer.rows:
            raise RuntimeError("The scores don't line up with the rows.")
    return ScoredFile(source, choices, result, rows_database, record)
