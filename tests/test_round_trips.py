"""Rows survive every format."""

from datetime import UTC, date, datetime, time
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from table_files import convert, load, read, write

from deadpan import DeadpanError
from deadpan.tables import source, table

FORMATS = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx", "csv.gz", "jsonl.gz"]
AWKWARD = [
    *["0042", "NA", "null", "1e5", "12345678901234567890", "2024-01-02", "TRUE", " padded ", "", "=1+1", "#note"],
    *['"', 'say "hi"', "a,b;c\td|e", "one\ntwo", "one\r\ntwo", "\r", "\u2028", "_x000D_", "<r>x</r>", "{=A1}", "text"],
]
values = st.sampled_from(AWKWARD) | st.text(max_size=12)


@pytest.mark.parametrize("target", FORMATS[:6])
@pytest.mark.parametrize("origin", FORMATS)
@settings(max_examples=20)
@given(st.lists(st.tuples(values, values), min_size=1, max_size=8))
def test_strings_survive(tmp_path, origin, target, pairs):
    rows = [["id", "text", "note"], *([f"r{index}", *pair] for index, pair in enumerate(pairs))]
    result = read(convert(write(tmp_path / f"in.{origin}", rows), tmp_path / f"out.{target}"))
    assert [["" if value is None else value for value in row] for row in result] == rows


@pytest.mark.parametrize("kind", ["csv", "tsv"])
@given(st.lists(values, min_size=1, max_size=8))
def test_one_column_survives(tmp_path, kind, texts):
    rows = [["text"], *([text] for text in texts)]
    assert load(write(tmp_path / f"in.{kind}", rows))[1] == rows


@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r\n\0\ufeff")), min_size=1))
def test_lines_survive(tmp_path, lines):
    content = "".join(f"{line}\n" for line in lines).encode()
    (tmp_path / "in.txt").write_bytes(content)
    assert convert(tmp_path / "in.txt", tmp_path / "out.txt", format="txt").read_bytes() == content


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("chunk_bytes", [1, 7])
def test_rows_survive_the_edges_of_chunks_and_batches(tmp_path, monkeypatch, kind, chunk_bytes):
    monkeypatch.setattr(source, "_CHUNK_BYTES", chunk_bytes)
    monkeypatch.setattr(table, "BATCH_ROWS", 7)
    rows = [["id", "text"], *([f"r{index}", f"é🙄\r\n{index}"] for index in range(250))]
    assert read(convert(write(tmp_path / f"in.{kind}", rows), tmp_path / f"out.{kind}")) == rows


@pytest.mark.parametrize("target", ["jsonl", "parquet", "xlsx"])
@pytest.mark.parametrize("origin", ["jsonl", "parquet"])
@settings(max_examples=20)
@given(
    st.lists(
        st.tuples(st.integers(-(10**14), 10**14), st.floats(-1e300, 1e300), st.none() | st.booleans()),
        min_size=1,
        max_size=5,
    )
)
def test_numbers_and_booleans_survive(tmp_path, origin, target, triples):
    rows = [["text", "whole", "real", "truth"], *(["x", *triple] for triple in triples)]
    assert read(convert(write(tmp_path / f"in.{origin}", rows), tmp_path / f"out.{target}")) == rows


def test_json_keeps_spelling_nesting_and_absent_keys(tmp_path):
    content = (
        '{"text": "half \\ud83d", "id": 123456789012345678901234567890, "price": 1.10, "more": {"a": [1e400, null]}}\n'
        '{"text": null, "late": 0.12345678901234567890}\n'
    )
    (tmp_path / "in.jsonl").write_text(content)
    assert convert(tmp_path / "in.jsonl", tmp_path / "out.jsonl").read_text() == content
    with pytest.raises(DeadpanError, match="half of a character"):
        convert(tmp_path / "in.jsonl", tmp_path / "out.csv")


def test_a_parquet_column_takes_a_type_that_holds_its_last_row_too(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "BATCH_ROWS", 1)
    rows = [["text", "a", "b", "c", "d"], ["x", 1, 1, None, 2**60], ["y", 1.5, "n/a", True, 0.5]]
    result = read(convert(write(tmp_path / "in.jsonl", rows), tmp_path / "out.parquet"))
    assert result[1:] == [["x", 1.0, "1", None, str(2**60)], ["y", 1.5, "n/a", True, "0.5"]]


TYPED = pa.table(
    {
        "text": pa.array(["x"]).dictionary_encode(),
        "id": pa.array([2**63 + 1], pa.uint64()),
        "small": pa.array([0.1], pa.float32()),
        "price": [Decimal("1.10")],
        "day": [date(1850, 1, 2)],
        "zoned": [datetime(2024, 1, 2, 3, 4, tzinfo=UTC)],
        "fine": pa.array([1_000_000_001], pa.timestamp("ns")),
        "tags": [["a", "b"]],
    }
)


def test_parquet_keeps_its_schema(tmp_path):
    pq.write_table(TYPED, tmp_path / "in.parquet")
    assert pq.read_table(convert(tmp_path / "in.parquet", tmp_path / "out.parquet")) == pq.read_table(
        tmp_path / "in.parquet"
    )


@pytest.mark.parametrize(("kind", "numbers"), [("csv", ["0.1", "1.10"]), ("xlsx", [0.1, 1.1])])
def test_what_a_format_cannot_hold_becomes_text(tmp_path, kind, numbers):
    pq.write_table(TYPED, tmp_path / "in.parquet")
    times = ["1850-01-02", "2024-01-02 03:04:00+00:00", "1970-01-01 00:00:01.000000001"]
    row = read(convert(tmp_path / "in.parquet", tmp_path / f"out.{kind}"))[1]
    assert row == ["x", str(2**63 + 1), *numbers, *times, '["a", "b"]']


def test_workbook_cells_keep_their_values_and_formats(tmp_path):
    cells = [(42, "0000"), (0.25, "0%"), (date(2024, 1, 2), "DD/MM/YYYY"), (datetime(2024, 1, 2, 3, 4), "d mmm hh:mm")]
    cells += [(time(3, 4), "hh:mm")]
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as book:
        sheet = book.add_worksheet("May")
        sheet.write_row(0, 0, [*"abcdefgh", "text"])
        for index, (value, number_format) in enumerate(cells):
            sheet.write(1, index, value, book.add_format({"num_format": number_format}))
        sheet.write_formula(1, 5, "=1+1", value=2)
        sheet.write_formula(1, 6, "=NA()", value="#N/A")
        sheet.write_row(1, 7, [7, "x"])
    as_text = read(convert(tmp_path / "in.xlsx", tmp_path / "out.csv"))[1]
    assert as_text == ["0042", "0.25", "2024-01-02", "2024-01-02 03:04:00", "03:04:00", "2", "#N/A", "7", "x"]
    before, after = (
        [(cell.value, cell.number_format) for cell in openpyxl.load_workbook(path, data_only=True)["May"][2]]
        for path in (tmp_path / "in.xlsx", convert(tmp_path / "in.xlsx", tmp_path / "out.xlsx"))
    )
    assert after == before


def test_a_formula_with_no_saved_result_stays_as_text(tmp_path):
    book = openpyxl.Workbook()
    for row in [["text"], ["=1+1"], ["http://example.com"]]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    sheet = openpyxl.load_workbook(convert(tmp_path / "in.xlsx", tmp_path / "out.xlsx")).active
    assert [(cell.value, cell.data_type, cell.hyperlink) for cell in sheet["A"][1:]] == [
        ("=1+1", "s", None),
        ("http://example.com", "s", None),
    ]


def test_repeated_column_names_lose_no_values(tmp_path):
    (tmp_path / "in.csv").write_text("text,a,a,a_2\nx,1,2,3\n")
    assert read(convert(tmp_path / "in.csv", tmp_path / "out.csv"))[0] == ["text", "a", "a", "a_2"]
    assert read(convert(tmp_path / "in.csv", tmp_path / "out.json")) == [
        ["text", "a", "a_3", "a_2"],
        ["x", "1", "2", "3"],
    ]
