"""From a scored file to a report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from deadpan.detector import Detector, Prediction
from deadpan.reports.examples import Example
from deadpan.reports.findings import Findings, find
from deadpan.reports.page import render
from deadpan.reports.request import ReportRequest
from deadpan.reports.survey import Survey
from deadpan.scoring.record import Record
from deadpan.tables.reading import open_table

_SAME_SCORE = 0.011


class Report(NamedTuple):
    html: bytes
    findings: Findings
    reproduced: bool  # whether the detector scores the rows that were tried as the file does


def _rescore(detector: Detector, examples: Sequence[Example], record: Record) -> dict[int, Prediction]:
    """With explanations, by row number, for the rows that the detector scores as the file does."""
    texts, contexts = [example.text for example in examples], [example.context for example in examples]
    predictions = detector.predict(texts, contexts, explain=True, strip_quotes=record.strip_quotes)
    return {
        example.row: prediction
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
) -> Report:
    """Without the detector that scored the file, quoted rows have no highlights."""
    with open_table(path, replace(request.reading, text_columns=record.text_columns)) as (table, _):
        survey = Survey(table.columns, record, request)
        for batch in table.batches:
            survey.add(batch)
            progress(survey.rows, table.fraction_read())
    findings = find(survey, record, request)
    tried = [*survey.strongest.examples(), *(findings.hollow_praise.examples if findings.hollow_praise else ())]
    explained = _rescore(detector, tried, record) if detector else {}
    reproduced = all(example.row in explained for example in tried)
    return Report(render(name or Path(path).name, findings, record, explained), findings, reproduced)
