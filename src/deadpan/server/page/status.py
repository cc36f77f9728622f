"""Where the work on an upload stands."""

from deadpan.errors import counted
from deadpan.scoring.record import Counts
from deadpan.server.page.uploads import Upload
from deadpan.text import MAX_CHARACTERS

_MUCH_NOT_ENGLISH = 0.1


def _notes(counts: Counts) -> list[str]:
    left_out = {
        "Not scored, as the text is blank": counts.blank,
        f"Not scored, as the text is over {MAX_CHARACTERS:,} characters": counts.too_long,
        "Not scored, as it is part of the header": counts.extra_header_rows,
        "Skipped, as every cell is empty": counts.empty_rows_skipped,
    }
    return [f"{cause}: {counted(rows, 'row')}." for cause, rows in left_out.items() if rows]


def _warnings(counts: Counts, upload: Upload) -> list[str]:
    warnings = []
    if counts.short_rows:
        warnings.append(
            f"{counted(counts.short_rows, 'row')} had too few values and got blanks for the rest, first at "
            f"{counts.first_short_row.replace(str(upload.source), upload.name)}. "
            "A text with a line break needs quotes around it."
        )
    if counts.not_english_share >= _MUCH_NOT_ENGLISH:
        warnings.append(f"About {counts.not_english_share:.0%} of the texts are not English. Their scores mean little.")
    return warnings


def status_of(upload: Upload) -> dict[str, object]:
    """The stage is uploaded, waiting, reading or scoring, and at last done or failed."""
    scoring, report = upload.scoring, upload.report
    if not scoring:
        return {"stage": "uploaded"}
    if not scoring.future.done():
        return scoring.progress._asdict()
    error = scoring.future.exception()
    if error:
        problem = upload.problem(error)
        return {"stage": "failed", "error": problem["detail"], "option": problem["option"]}
    record = upload.scored().record
    return {
        "stage": "done",
        "rows": record.rows,
        "scored": record.scored,
        "flagged": record.flagged,
        "notes": _notes(record),
        "warnings": _warnings(record, upload),
        "error": None,
        "report": report.progress._asdict() if report and not report.future.done() else None,
    }
