"""Scoring a Spark DataFrame. This needs the `spark` extra, and Deadpan installed on the executors."""

import hashlib
import secrets
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any, NamedTuple

import msgspec

from deadpan.detector import Detector, load, model_of
from deadpan.errors import DeadpanError, require_extra
from deadpan.models.folder import RESERVED_NAMES
from deadpan.models.manifest import Manifest
from deadpan.models.model import Model
from deadpan.models.scorer import Scorer
from deadpan.scoring.columns import Additions
from deadpan.scoring.request import Request
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import Batch, ReadOptions

__all__ = ["score"]

_SPARK_TYPES = {float: "double", bool: "boolean", str: "string"}
_KEPT_MODELS = 2
_loaded: dict[tuple[str, int], Scorer] = {}  # in a worker, which Spark reuses from task to task


class _Parcel(NamedTuple):
    """A detector on its way to the executors. They hold the files of `default` and `fast` already."""

    name: str
    manifest: Manifest
    files: Mapping[str, bytes] | None

    def open(self, threads: int) -> Detector:
        weights = msgspec.json.encode([self.manifest.architecture, self.manifest.files])
        key = (hashlib.sha256(weights).hexdigest(), threads)
        if key not in _loaded:
            if len(_loaded) == _KEPT_MODELS:
                del _loaded[next(iter(_loaded))]
            _loaded[key] = self._scorer(threads)
        return Detector(self.name, Model(self.manifest, _loaded[key]))

    def _scorer(self, threads: int) -> Scorer:
        if self.files is not None:
            return Scorer(self.manifest.architecture, self.files, threads)
        shipped = load(self.name, threads=threads)
        if model_of(shipped).manifest.files != self.manifest.files:
            raise DeadpanError("An executor has another version of Deadpan than the driver. Install the same on all.")
        return model_of(shipped).scorer


def score(
    frame: Any,
    text_column: str = "text",
    *,
    context_column: str | None = None,
    model: str | PathLike[str] = "default",
    threshold: float | None = None,
    base_rate: float | None = None,
    explain: bool = False,
    sentiment: bool = False,
    strip_quotes: bool = False,
    prefix: str = "",
) -> Any:
    """The frame with the columns that `deadpan predict` adds. A model folder need only exist on the driver."""
    require_extra("spark", "deadpan.spark", "pyspark", "pandas")
    import pandas as pd
    from pyspark import TaskContext
    from pyspark.sql import functions
    from pyspark.sql.pandas.functions import pandas_udf

    detector = load(model, threshold, base_rate)
    parcel = _Parcel(
        detector.name, model_of(detector).manifest, None if model in RESERVED_NAMES else model_of(detector).scorer.files
    )
    reading = ReadOptions(text_columns=[text_column])
    request = Request(reading, context_column, strip_quotes, "flagged" if explain else False, sentiment, prefix=prefix)
    planned = Additions(detector, request, frame.columns, TextSelection(frame.columns, [text_column], context_column))
    sent = [*planned.selection.text_names, *filter(None, [planned.selection.context_name])]
    for name in sent:
        kind = frame.schema[name].dataType.typeName()
        if kind in ("array", "map", "struct", "binary"):
            raise DeadpanError(f"Column {name!r} is of type {kind}. Give one that holds a text in each row.")
    fields = [f"c{index}" for index in range(len(planned.columns))]

    def add(batches: Iterator[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        task = TaskContext.get()
        columns = ["text", "context"]
        selection = TextSelection(columns, ["text"], "context" if context_column else None)
        additions = Additions(parcel.open(task.cpus() if task else 1), request, columns, selection)
        for rows in batches:
            batch = Batch(rows.astype(object).where(rows.notna(), None).to_numpy().tolist())
            values = additions.values(batch, additions.selection.texts(batch), 0)
            yield pd.DataFrame(dict(zip(fields, values, strict=True)), dtype=object)

    # Only the text crosses into Python. Unmarked, the function could be run again for each column or filter.
    schema = ", ".join(f"{field} {_SPARK_TYPES[c.kind]}" for field, c in zip(fields, planned.columns, strict=True))
    scorer = pandas_udf(add, schema).asNondeterministic()  # type: ignore[call-overload]
    inputs = [
        frame[f"`{name.replace('`', '``')}`"].cast("string").alias(role)
        for name, role in zip(sent, ["text", "context"], strict=False)
    ]
    result = f"deadpan_{secrets.token_hex(4)}"
    scored = frame.withColumn(result, scorer(functions.struct(*inputs)))
    added = (scored[result][field].alias(column.name) for field, column in zip(fields, planned.columns, strict=True))
    return scored.select("*", *added).drop(result)
