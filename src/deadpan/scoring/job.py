"""Scoring one job: its rows stream from the input, through the detector, to the output."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from deadpan.atomic import check_writable, is_device_or_pipe, replace_on_success
from deadpan.detector import Detector, model_of
from deadpan.errors import DeadpanError
from deadpan.fingerprint import fingerprint
from deadpan.insight.language import ForeignShare
from deadpan.scoring.columns import Additions
from deadpan.scoring.journal import (
    FINGERPRINT_VERSION,
    JOURNAL_SUFFIX,
    Fingerprint,
    Journal,
    open_journal,
    require_unchanged,
)
from deadpan.scoring.plan import Job
from deadpan.scoring.record import Counts, Record, encode_record, read_record, record_of, record_path
from deadpan.scoring.request import Request
from deadpan.scoring.second_opinion import is_as_requested, with_second_opinion
from deadpan.tables.formats import STANDARD_STREAM, choose_format, format_of, is_zip
from deadpan.tables.merged import open_tables
from deadpan.tables.selection import TextSelection, select_texts
from deadpan.tables.table import Extended, Output, Table
from deadpan.tables.writing import write_table
from deadpan.text import MAX_CHARACTERS


@dataclass(frozen=True)
class Listener:
    opened: Callable[[Table, TextSelection], None] = lambda table, selection: None
    progress: Callable[[int, float | None], None] = lambda rows, share: None
    reused: Callable[[int], None] = lambda rows: None  # of an earlier run
    sending: Callable[[str], None] = lambda notice: None  # before any text goes to a language model


def _output_format(job: Job, input_format: str) -> str:
    if job.target == STANDARD_STREAM and not job.format:
        return input_format if input_format in ("tsv", "jsonl", "json") else "csv"
    is_mirrored = Path(job.target).name == Path(job.sources[0]).name
    if is_mirrored and not job.format and not format_of(job.target) and not is_zip(job.target):
        return choose_format("", input_format, "--output-format")  # a folder's file whose name doesn't tell
    return choose_format(job.target, job.format, "--output-format")


def _sha256(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fingerprint(detector: Detector, job: Job, request: Request) -> Fingerprint:
    return {
        "version": FINGERPRINT_VERSION,
        "input": fingerprint(list(map(_sha256, job.sources)), job.merged and list(job.sources)),
        "model": fingerprint(model_of(detector).manifest),
        # The saved scores don't depend on a second opinion, so a job can resume with a corrected --llm-url.
        "options": fingerprint(replace(request, second_opinion=None), job.format),
    }


def _scored_batches(
    table: Table, additions: Additions, journal: Journal | None, counts: Counts, listener: Listener
) -> Iterator[Extended]:
    foreign = ForeignShare()
    reused = 0
    for batch in table.batches:
        texts = additions.selection.texts(batch)
        results = journal.saved_results(texts) if journal else None
        if results is None:
            results = additions.values(batch, texts, counts.rows)
            if journal:
                journal.save_results(texts, results)
        else:
            reused += len(texts)
        _count(counts, texts, flags=results[1])
        foreign.add(texts)
        yield Extended(batch, results + additions.file_values(table.path, len(texts)))
        listener.progress(counts.rows, table.fraction_read())
    counts.empty_rows_skipped = table.empty_rows
    counts.extra_header_rows = len(table.extra_header_rows)
    counts.short_rows, counts.first_short_row = table.short_rows, table.first_short_row
    counts.not_english_share = foreign.estimate()
    if reused:
        listener.reused(reused)


def _count(counts: Counts, texts: list[str], flags: list[object]) -> None:
    unscored = flags.count(None)
    too_long = sum(flag is None and len(text) > MAX_CHARACTERS for text, flag in zip(texts, flags, strict=True))
    counts.rows += len(texts)
    counts.scored += len(texts) - unscored
    counts.flagged += flags.count(True)
    counts.blank += unscored - too_long
    counts.too_long += too_long


def score_job(detector: Detector, job: Job, request: Request, listener: Listener, resume: bool = False) -> Record:
    """Write the scored table, and beside a file a record of how it was scored."""
    to_file = job.target != STANDARD_STREAM and not is_device_or_pipe(Path(job.target))
    with ExitStack() as stack:
        table, input_format = stack.enter_context(open_tables(job.sources, request.reading))
        output_format = _output_format(job, input_format)
        selection = select_texts(table, request.reading.text_columns, request.context_column)
        additions = Additions(detector, request, table.columns, selection, job.sources if job.merged else ())
        record = record_of(detector, selection.text_names, selection.context_name, request.prefix, request.strip_quotes)
        if to_file and all(source != STANDARD_STREAM and Path(source).is_file() for source in job.sources):
            record.fingerprint = _fingerprint(detector, job, request)
        elif resume:
            raise DeadpanError("--resume needs files to read and to write, not pipes. Name them, with -o.")
        finished = _finished(job, record.fingerprint or {}) if resume else None
        if finished and is_as_requested(finished.second_opinion, request.second_opinion):
            listener.reused(finished.rows)
            return finished
        listener.opened(table, selection)

        journal = record_file = None
        if to_file:
            outputs = [Path(job.target), record_path(job.target)]
            check_writable(outputs[0])
            journal = stack.enter_context(open_journal(job.target, record.fingerprint, resume, outputs))
            # Opened first and finished last, so that a failure leaves an earlier output and its record as a pair.
            record_file = stack.enter_context(replace_on_success(outputs[1]))
        batches = _scored_batches(table, additions, journal, record, listener)
        if request.second_opinion:
            batches = with_second_opinion(
                batches, request.second_opinion, selection, record, listener.sending, listener.progress
            )
        output = Output(table, additions.columns, batches, _reads_nested_field(table, selection))
        write_table(job.target, output_format, output, request.escape_formulas)
        if record_file:
            record.output_sha256 = _sha256(job.target)
            record.escaped_formulas = request.escape_formulas
            record_file.write(encode_record(record))
    return record


def _reads_nested_field(table: Table, selection: TextSelection) -> bool:
    last_read = max(*selection.text_indices, selection.context_index or 0)
    return last_read >= len(table.columns) - table.nested_fields


def _finished(job: Job, current: Fingerprint) -> Record | None:
    """The record of an earlier run that left nothing to do. With a journal, any record is of a run before that."""
    if Path(job.target + JOURNAL_SUFFIX).exists() or not Path(job.target).is_file():
        return None
    earlier = read_record(job.target)
    if earlier:
        require_unchanged(earlier.fingerprint, current, job.target)
        if earlier.output_sha256 != _sha256(job.target):
            raise DeadpanError(
                f"{job.target} has been changed or cut short since it was written. "
                "Delete it or move it away, and run the command again."
            )
    return earlier
