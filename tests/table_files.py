"""Writing and reading test tables with code that the product's own readers and writers don't share."""

import csv
import gzip
import json
import re

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import xlsxwriter

from deadpan.tables.formats import choose_format
from deadpan.tables.reading import open_table
from deadpan.tables.table import Extended, Output, ReadOptions
from deadpan.tables.writing import write_table


def _open(path, mode):
    return (gzip.open if path.suffix == ".gz" else open)(path, mode, newline="", encoding="utf-8")


def _kind(path):
    return path.name.removesuffix(".gz").rpartition(".")[2]


def write(path, rows):
    """The first row is the header."""
    kind = _kind(path)
    records = [dict(zip(rows[0], row, strict=False)) for row in rows[1:]]
    if kind == "parquet":
        pq.write_table(pa.Table.from_pylist(records), path)
    elif kind == "xlsx":
        options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
        with xlsxwriter.Workbook(path, options) as book:
            sheet = book.add_worksheet()
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    else:
        with _open(path, "wt") as file:
            if kind == "json":
                json.dump(records, file, indent=1)
            elif kind == "jsonl":
                file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
            else:
                csv.writer(file, delimiter="\t" if kind == "tsv" else ",").writerows(rows)
    return path


def _unescape(value):
    return re.sub("_x([0-9A-F]{4})_", lambda match: chr(int(match[1], 16)), value) if isinstance(value, str) else value


def read(path):
    kind = _kind(path)
    if kind == "xlsx":
        return [list(map(_unescape, row)) for row in openpyxl.load_workbook(path, data_only=True).active.values]
    if kind == "parquet":
        records = pq.read_table(path).to_pylist()
    else:
        with _open(path, "rt") as file:
            if kind in ("csv", "tsv"):
                return list(csv.reader(file, delimiter="\t" if kind == "tsv" else ","))
            records = json.load(file) if kind == "json" else list(map(json.loads, file))
    return [list(records[0]), *(list(record.values()) for record in records)]


def convert(source, target, **options):
    """Through the product's reader and writer, adding no column."""
    with open_table(str(source), ReadOptions(**options)) as (table, _):
        output = Output(table, [], (Extended(batch, []) for batch in table.batches))
        write_table(str(target), choose_format(str(target), None, ""), output)
    return target


def load(path, **options):
    """As the product reads it: the table, and its rows with the header first."""
    with open_table(str(path), ReadOptions(**options)) as (table, _):
        return table, [table.columns, *(list(row) for batch in table.batches for row in batch.rows())]
