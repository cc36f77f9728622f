"""From a scored file to a report."""

import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from deadpan.detector import Detector, Prediction
from deadpan.errors import DeadpanError
from deadpan.reports.examples import Example
from deadpan.reports.findings import Findings, find
from deadpan.reports.follow_up import RowStore
from deadpan.reports.page import render
from deadpan.reports.request import ReportRequest
from deadpan.reports.sentiment import SentimentReader
from deadpan.reports.survey import Survey
from deadpan.scoring.record import RECORD_SUFFIX, Record
from deadpan.tables.reading import open_table

_SAME_SCORE = 0.011
_CHECKED_ROWS = 10


class Report(NamedTuple):
    html: bytes
    findings: Findings
    reproduced: bool  # whether the detector scores the rows that were tried as the file does


def _rescore(detector: Detector, examples: Sequence[Example], record: Record) -> dict[int, Prediction]:
    """By place, for the rows that the detector scores as the file does. Flagged rows get explanations."""
    texts, contexts = [example.text for example in examples], [example.context for example in examples]
    predictions = detector.predict(texts, contexts, explain="flagged", strip_quotes=record.strip_quotes)
    return {
        example.place: prediction
        for example, prediction in zip(examples, predictions, strict=True)
        if prediction.probability is not None and abs(prediction.probability - example.probability) <= _SAME_SCORE
    }


def build_report(
    path: str,
    record: Record,
    request: ReportRequest,
    detector: Detector | None,
    progress: Callable[[int, float | None], None] = lambda rows, share: None,
    name: str | None = None,
    record_is_guessed: bool = False,
) -> Report:
    """Without the detector that scored the file, quoted rows have no highlights.

    A record that was guessed, and not read from beside the file, is refused unless the detector bears it out.
    """
    with ExitStack() as stack:
        reading = replace(request.reading, text_columns=record.text_columns, escaped_formulas=record.escaped_formulas)
        table, _ = stack.enter_context(open_table(path, reading))
        store = RowStore(table, stack.enter_context(tempfile.TemporaryFile())) if request.follow_up_path else None
        survey = Survey(table, record, request, SentimentReader(detector, record), store)
        for batch in table.batches:
            survey.add(batch)
            progress(survey.rows, table.fraction_read())
        survey.finish()
        findings = find(survey, record, request, detector)

        tried = list(dict.fromkeys([*findings.quoted_rows(), *survey.random_rows.items()[:_CHECKED_ROWS]]))
        explained = _rescore(detector, tried, record) if detector else {}
        reproduced = len(explained) == len(tried)
        if record_is_guessed and not reproduced:
            raise DeadpanError(
                f"{path} has no {RECORD_SUFFIX} beside it, and the model {record.model!r} gives other probabilities. "
                "Repeat the --model, --base-rate, --text-column, --context-column and --strip-quotes that scored it."
            )
        if detector and not reproduced:
            findings.notes.append("Some quoted rows now score differently, so the file or the model has changed since.")
        if store and request.follow_up_path:
            store.write(request.follow_up_path, findings.complaints.places)
    return Report(render(name or Path(path).name, findings, record, request, explained), findings, reproduced)
