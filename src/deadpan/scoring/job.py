"""Scoring one job: its rows stream from the input, through the detector, to the output."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from deadpan.atomic import check_writable, is_device_or_pipe, replace_on_success
from deadpan.detector import Detector, model_of
from deadpan.errors import DeadpanError
from deadpan.fingerprint import fingerprint
from deadpan.insight.language import ForeignShare
from deadpan.scoring.columns import Additions
from deadpan.scoring.journal import JOURNAL_SUFFIX, Fingerprint, Journal, open_journal, require_unchanged
from deadpan.scoring.plan import Job
from deadpan.scoring.record import RECORD_SUFFIX, Counts, Record, encode_record, read_record, record_of
from deadpan.scoring.request import Request
from deadpan.scoring.second_opinion import is_as_requested, with_second_opinion
from deadpan.tables.formats import STANDARD_STREAM, choose_format
from deadpan.tables.merged import open_tables
from deadpan.tables.selection import TextSelection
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
    try:
        return choose_format(job.target, job.format, "--output-format")
    except DeadpanError:
        if not job.format and Path(job.target).name == Path(job.sources[0]).name:
            return input_format  # a folder's file whose name doesn't tell
        raise


def _fingerprint(detector: Detector, job: Job, request: Request) -> Fingerprint:
    def content(source: str) -> str:
        with Path(source).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    return {
        "input": fingerprint(list(map(content, job.sources)), job.merged and list(job.sources)),
        "model": fingerprint(model_of(detector).manifest),
        # The saved scores don't depend on a second opinion, so a job can resume with a corrected --llm-url.
        "options": fingerprint(replace(request, second_opinion=None), job.format),
    }


def _extended(
    table: Table, additions: Additions, job: Job, journal: Journal | None, counts: Counts, listener: Listener
) -> Iterator[Extended]:
    foreign = ForeignShare()
    reused = 0
    for batch in table.batches:
        texts = additions.selection.texts(batch)
        if journal and (kept := journal.next_entry()):
            values = cast(list[list[object]], kept)
            if len(values[0]) != len(texts):
                raise DeadpanError(f"The saved progress of {job.target} doesn't fit its input. Run the command again.")
            reused += len(texts)
        else:
            values = additions.values(batch, texts, counts.rows)
            if journal:
                journal.add(values)
        flags = values[1]
        unscored = flags.count(None)
        too_long = sum(len(text) > MAX_CHARACTERS for text in texts)
        counts.rows += len(texts)
        counts.scored += len(texts) - unscored
        counts.flagged += flags.count(True)
        counts.blank += unscored - too_long
        counts.too_long += too_long
        foreign.add(texts)
        yield Extended(batch, [*values, [table.path] * len(texts)] if job.merged else values)
        listener.progress(counts.rows, table.fraction_read())
    counts.empty_rows_skipped = table.empty_rows
    counts.not_english_share = foreign.estimate()
    if reused:
        listener.reused(reused)


def score_job(detector: Detector, job: Job, request: Request, listener: Listener, resume: bool = False) -> Record:
    """Write the scored table, and beside a file a record of how it was scored."""
    to_file = job.target != STANDARD_STREAM and not is_device_or_pipe(Path(job.target))
    with ExitStack() as stack:
        table, input_format = stack.enter_context(open_tables(job.sources, request.reading))
        output_format = _output_format(job, input_format)
        additions = Additions(detector, request, table.columns, job.merged)
        selection = additions.selection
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

        record_path = Path(job.target + RECORD_SUFFIX)
        journal = None
        if record.fingerprint:
            check_writable(Path(job.target))
            outputs = [Path(job.target), record_path]
            journal = stack.enter_context(open_journal(job.target, record.fingerprint, resume, outputs))
        # Opened first and finished last, so that a failure leaves an earlier output and its record as a pair.
        record_file = stack.enter_context(replace_on_success(record_path)) if to_file else None
        batches = _extended(table, additions, job, journal, record, listener)
        if request.second_opinion:
            batches = with_second_opinion(
                batches, request.second_opinion, selection, record, listener.sending, listener.progress
            )
        write_table(job.target, output_format, Output(table, additions.columns, batches), request.escape_formulas)
        if record_file:
            record_file.write(encode_record(record))
    return record


def _finished(job: Job, current: Fingerprint) -> Record | None:
    """The record of an earlier run that left nothing to do. With a journal, any record is of a run before that."""
    if Path(job.target + JOURNAL_SUFFIX).exists() or not Path(job.target).is_file():
        return None
    if earlier := read_record(job.target):
        require_unchanged(earlier.fingerprint, current, job.target)
    return earlier
