"""A scored file's rows in SQLite, so that the page can filter and sort a million of them without rereading the file."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Literal

from pydantic import Field

from deadpan.detector import Prediction
from deadpan.insight.verdict import headline, tone
from deadpan.server.schema import RequestBody
from deadpan.tables.table import MAX_COLUMNS, Row
from deadpan.tables.values import to_text

PAGE_ROWS = 20
_CELL_CHARACTERS = 200
_MOST_VALUES = 200
_SHOWN = {
    "flagged": "flagged",
    "hidden": "flagged AND literal != 'negative' AND intended = 'negative'",
    "unflagged": "NOT flagged",
    "unscored": "flagged IS NULL",
    "all": "1",
}
_ORDERS = {"probability": "probability DESC, number", "file": "number"}
_CELL = "json_extract(cells, '$[' || :column || ']')"


class RowFilter(RequestBody):
    show: Literal["flagged", "hidden", "unflagged", "unscored", "all"] = "all"
    order: Literal["probability", "file"] = "probability"
    words: str | None = Field(None, max_length=1000)
    column: int | None = Field(None, ge=0, le=MAX_COLUMNS)  # one to show beside the text
    value: str | None = None  # that this column must hold
    start: int = Field(0, ge=0, le=10**9)


def _storable(text: str) -> str:
    return text.encode(errors="replace").decode()  # JSON can hold half a character, and SQLite can't


def shortened(value: object) -> str:
    text = to_text(value)
    return _storable(text if len(text) <= _CELL_CHARACTERS else text[: _CELL_CHARACTERS - 1] + "…")


class RowWriter:
    """Takes every row first, and then their predictions in the same order."""

    def __init__(self, path: Path) -> None:
        self.rows = 0
        self.predictions = 0
        self._database = sqlite3.connect(path)
        self._database.executescript(
            """PRAGMA journal_mode = OFF;
            PRAGMA synchronous = OFF;
            CREATE TABLE texts (number INTEGER PRIMARY KEY, text, context, cells);
            CREATE TABLE scores (number INTEGER PRIMARY KEY, probability, flagged, literal, intended);
            CREATE INDEX by_probability ON scores (probability DESC, number);"""
        )

    def add_rows(self, rows: Sequence[Row], texts: Sequence[str], contexts: Sequence[str]) -> None:
        cells = (json.dumps(list(map(shortened, row)), ensure_ascii=False) for row in rows)
        values = zip(map(_storable, texts), map(_storable, contexts), cells, strict=True)
        self._database.executemany("INSERT INTO texts VALUES (NULL, ?, ?, ?)", values)
        self.rows += len(rows)

    def add_predictions(self, predictions: Sequence[Prediction]) -> None:
        for prediction in predictions:
            sentiments = (prediction.literal_sentiment, prediction.intended_sentiment)
            tones = [None if sentiment is None else tone(sentiment) for sentiment in sentiments]
            values = (prediction.probability, prediction.sarcastic, *tones)
            self._database.execute("INSERT INTO scores VALUES (NULL, ?, ?, ?, ?)", values)
        self.predictions += len(predictions)

    def close(self) -> None:
        self._database.commit()
        self._database.close()


def find_rows(path: Path, wanted: RowFilter) -> dict[str, object]:
    """One page of the rows that pass the filter, their number, and the commonest values of the chosen column."""
    words = _storable(wanted.words or "").casefold().split()
    conditions = [_SHOWN[wanted.show]]
    if words:
        conditions.append("has_words(text)")
    if wanted.column is not None and wanted.value is not None:
        conditions.append(f"{_CELL} = :value")
    matching = f"FROM scores JOIN texts USING (number) WHERE {' AND '.join(conditions)}"
    parameters = {"column": wanted.column, "value": _storable(wanted.value or ""), "start": wanted.start}

    def has_words(text: str) -> bool:
        folded = text.casefold()
        return all(word in folded for word in words)

    with closing(sqlite3.connect(path)) as database:
        database.row_factory = sqlite3.Row
        database.create_function("has_words", 1, has_words)
        [count] = database.execute(f"SELECT count(*) {matching}", parameters).fetchone()
        found = database.execute(
            f"SELECT number, text, context, probability, flagged, literal, intended, {_CELL} AS cell {matching} "
            f"ORDER BY {_ORDERS[wanted.order]} LIMIT {PAGE_ROWS} OFFSET :start",
            parameters,
        )
        rows = [dict(row) for row in found]
        values = []
        if wanted.column is not None:
            query = f"SELECT {_CELL} AS cell FROM texts GROUP BY cell ORDER BY count(*) DESC, cell LIMIT {_MOST_VALUES}"
            values = [row["cell"] for row in database.execute(query, parameters)]
    for row in rows:
        row["verdict"] = "Not scored" if row["flagged"] is None else headline(row["probability"], row["flagged"])
    return {"count": count, "rows": rows, "values": values, "page_rows": PAGE_ROWS}
