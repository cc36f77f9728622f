"""The first rows of an upload, as they would be read."""

from typing import Any

from deadpan.errors import DeadpanError
from deadpan.server.page.choices import ReadingChoices
from deadpan.server.page.rows import shortened
from deadpan.server.page.scoring import result_format
from deadpan.server.page.uploads import Upload
from deadpan.tables.reading import open_table
from deadpan.tables.selection import select_texts

_ROWS = 5
_SPREADSHEETS = ("csv", "tsv", "xlsx")  # whose rows are numbered as Excel shows them


def preview(upload: Upload, choices: ReadingChoices) -> dict[str, Any]:
    """As much as could be read, and under "problem" what stopped it."""
    shown: dict[str, Any] = {"key": upload.key, "sheets": [], "columns": [], "rows": [], "problem": None}
    options = choices.read_options()
    try:
        with open_table(str(upload.source), options) as (table, format):
            shown |= {
                "format": format,
                "ending": f".{result_format(format)}",
                "sheet": table.sheet,
                "sheets": table.sheets,
                "header_row": table.header_row,
                "records": table.records_path,
                "rows_above_data": 1 + len(table.extra_header_rows) if result_format(format) in _SPREADSHEETS else 0,
                "title_rows": table.title_rows,
                "columns": table.columns,
            }
            batch = table.first_batch()
            if batch:
                shown["rows"] = [list(map(shortened, row)) for row in batch.rows()[:_ROWS]]
            shown["text_column"] = None
            selection = select_texts(table, options.text_columns, None)
            shown["text_column"] = selection.text_names[0]
            if not batch:
                raise DeadpanError(f"{upload.source} has no rows below its header.", option="header_row")
            selection.texts(batch)  # refuses a column that holds no text
    except DeadpanError as error:
        shown["problem"] = upload.problem(error)
        if error.option == "sheet":
            shown["sheets"] = error.choices
        if error.option == "records":
            shown["record_paths"] = error.choices
    return shown
