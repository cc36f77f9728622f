"""The small JSON file beside an output that says how it was scored."""

import re
from pathlib import Path

import msgspec
from msgspec import Struct

from deadpan.detector import Detector, model_of
from deadpan.errors import DeadpanError
from deadpan.insight.prevalence import Errors, Rate
from deadpan.llm.prompt import Answer
from deadpan.models.manifest import Share
from deadpan.scoring.partitions import partition_values
from deadpan.stats.odds import logit, sigmoid

RECORD_SUFFIX = ".deadpan.json"


class Counts(Struct):
    rows: int = 0
    scored: int = 0
    flagged: int = 0
    blank: int = 0
    too_long: int = 0
    empty_rows_skipped: int = 0
    extra_header_rows: int = 0  # written, but not among `rows`
    short_rows: int = 0
    first_short_row: str = ""
    not_english_share: float = 0.0  # estimated from a sample


class KnownErrors(Struct, frozen=True):
    """How the model flagged its development sets, were its probabilities in this file cut at `cut`."""

    cut: Share
    sets: list[Errors]
    names: list[str] = []  # of the sets


class SecondOpinion(Struct, frozen=True):
    """The language model that reread the highest scores, and what it said. Its verdicts are those rows' flags."""

    url: str
    model: str
    share: Share
    lowest_probability: Share  # of the rows that it reread
    first_flagged: int  # the file's flags before it did
    answers: dict[Answer, int]


class Record(Counts, kw_only=True):
    model: str
    model_checksums: dict[str, str]
    threshold: Share
    base_rate: Share
    text_columns: list[str]
    context_column: str | None
    prefix: str
    strip_quotes: bool
    known_errors: KnownErrors
    second_opinion: SecondOpinion | None = None
    fingerprint: dict[str, str] | None = None  # of the inputs, the model and the options
    output_sha256: str | None = None
    escaped_formulas: bool = False


def known_errors(detector: Detector) -> KnownErrors:
    development = model_of(detector).manifest.development
    matrices = [scores.confusion_matrix for scores in development.labelled.values()]
    sets = [
        Errors(
            Rate(m.true_positives, m.true_positives + m.false_negatives),
            Rate(m.false_positives, m.false_positives + m.true_negatives),
        )
        for m in matrices
    ] + [Errors(Rate(0, 0), Rate(round(s.flagged * s.rows), s.rows)) for s in development.ordinary.values()]
    cut = development.threshold
    if 0 < cut < 1:
        cut = round(float(sigmoid(logit(cut) + logit(detector.base_rate) - logit(development.base_rate))), 6)
    return KnownErrors(cut, sets, [*development.labelled, *development.ordinary])


def record_of(
    detector: Detector, text_columns: list[str], context_column: str | None, prefix: str, strip_quotes: bool
) -> Record:
    """With its counts at zero."""
    return Record(
        model=detector.name,
        model_checksums=model_of(detector).manifest.files,
        threshold=detector.threshold,
        base_rate=detector.base_rate,
        text_columns=text_columns,
        context_column=context_column,
        prefix=prefix,
        strip_quotes=strip_quotes,
        known_errors=known_errors(detector),
    )


def encode_record(record: Record) -> bytes:
    fields = (f"  {msgspec.json.encode({name: value}).decode()[1:-1]}" for name, value in _fields(record))
    return ("{\n" + ",\n".join(fields) + "\n}\n").encode()  # a line per field, so that it stays short


def _fields(record: Record) -> list[tuple[str, object]]:
    return sorted(msgspec.structs.asdict(record).items(), key=lambda field: field[0] in Counts.__struct_fields__)


def record_path(output: str) -> Path:
    """Where an output's record is written. Beside a Spark part it is hidden, or Spark would read it as data."""
    path = Path(output + RECORD_SUFFIX)
    is_spark_part = re.match(r"part-\d", path.name) or partition_values(output)
    return path.with_name(f".{path.name}") if is_spark_part else path


def find_record(output: str) -> Path | None:
    """An output's record, if it has one. The first release never hid it."""
    return next((path for path in (record_path(output), Path(output + RECORD_SUFFIX)) if path.is_file()), None)


def read_record(output: str) -> Record | None:
    path = find_record(output)
    if path is None:
        return None
    try:
        record = msgspec.json.decode(path.read_bytes(), type=Record)
        rates = [rate for errors in record.known_errors.sets for rate in errors]
        has_recall = not rates or any(rate.rows for rate in rates[::2])  # an outside model has no known errors
        if not has_recall or not all(0 <= rate.flagged <= rate.rows for rate in rates):
            raise ValueError("its known errors don't add up")
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise DeadpanError(f"The record {path} is damaged: {error}. Delete it, or score the file again.") from error
    return record
