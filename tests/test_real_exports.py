"""Exports as shops, survey tools and APIs make them: the right texts are scored, or a message says what to give."""

import csv
import gzip
import json
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from table_files import convert, load, read, write
from test_reading import saved, workbook

from deadpan import DeadpanError
from deadpan.tables import json_scanner, source, table
from deadpan.tables.reading import open_table
from deadpan.tables.selection import select_texts
from deadpan.tables.table import ReadOptions

FAST = ("--model", "fast")
A, B = "Oh good, it broke again", "It works as it should"
QUESTION = "What did you think?"


def texts(path, **options):
    with open_table(str(path), ReadOptions(**options)) as (opened, _):
        selection = select_texts(opened, options.get("text_columns", ()), None)
        return [text for batch in opened.batches for text in selection.texts(batch)]


def refusal(path, **options):
    with pytest.raises(DeadpanError) as raised:
        texts(path, **options)
    return raised.value


QUALTRICS = [
    ["StartDate", "ResponseId", "Q1", "Q2"],
    ["Start Date", "Response ID", "How happy are you?", "Why is that?"],
    [json.dumps({"ImportId": name}) for name in ("startDate", "_recordId", "QID1", "QID2_TEXT")],
    ["2024-03-01 10:00:00", "R_1", 1, A],
    ["2024-03-02 10:00:00", "R_2", 5, B],
]
SURVEYMONKEY = [
    ["Respondent ID", "Start Date", "How was it?", "Which do you own?", "", "", "", "Anything to add?"],
    ["", "", "Response", "Kettle", "Lamp", "Fan", "Iron", "Open-Ended Response"],
    [101, "3/1/2024 9:30 AM", "Bad", "Kettle", "", "", "", A],
    [102, "3/2/2024 9:30 PM", "Good", "", "Lamp", "", "", B],
]
GRIDS = {
    "counts named comments": [["post_id", "caption", "comments"], [1, A, 14], [2, B, 3]],
    "links named post": [["post", "caption"], ["https://example.com/1", A], ["https://example.com/2", B]],
    "title of two cells": [["Guest feedback", "", "Exported today"], ["id", "stars", "comment"], [1, 1, A], [2, 5, B]],
    "upper header": [
        ["Guest", "", "Feedback", ""],
        ["id", "name", "stars", "comment"],
        [1, "Al", 1, A],
        [2, "Bo", 5, B],
    ],
    "title over a question": [["Survey", "May"], ["id", "stars", QUESTION], [1, 1, A], [2, 5, B]],
    "one question": [[QUESTION], [A], [B]],
    "title over one question": [["Survey export 2025"], [QUESTION], [A], [B]],
    "qualtrics": QUALTRICS,
    "surveymonkey": SURVEYMONKEY,
    "first row lacks its numbers": [["id", "stars", "review"], ["", "", A], [2, 5, B]],
    "first row says NA": [["id", "stars", "review"], ["NA", "n/a", A], [2, 5, B]],
    "unnamed index": [["", "text"], ["a", A], ["b", B]],
}


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("name", GRIDS)
def test_the_answers_are_found(tmp_path, kind, name):
    assert texts(write(tmp_path / f"in.{kind}", GRIDS[name])) == [A, B]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([["id", "comments"], [1, 14], [2, 3]], "holds numbers"),
        ([["feedback", "details"], ["negative", A], ["positive", B]], "sentences are in 'details'"),
        ([["Guest feedback", "Exported today"], ["id", "words"], [1, A], [2, B]], "--header-row"),
        ([["id", QUESTION, "What should change?"], [1, A, B], [2, B, A]], "Several columns"),
        ([["Your thoughts"], ["Loved it"], ["comments"], [A]], "'Your thoughts'"),
        ([[1, "Why is it always late?"], [2, B]], "--no-header"),
    ],
)
def test_a_close_guess_is_a_question(tmp_path, rows, message):
    error = refusal(write(tmp_path / "in.csv", rows))
    assert message in str(error) and error.option == "text_column"


def test_an_answer_that_sounds_like_a_header_stays_an_answer(tmp_path):
    answers = ["Loved it", "No comment", "comments", "Why so slow?"]
    assert texts(write(tmp_path / "in.csv", [[QUESTION], *zip(answers)])) == answers


def test_a_merged_header_cell_keeps_its_name(tmp_path):
    rows = [["Guest", "", "", "Date"], ["id", "name", "comment", ""], [1, "Al", A, "2024-01-01"]]
    assert load(write(tmp_path / "in.xlsx", rows))[1][0] == ["id", "name", "comment", "Date"]


@pytest.mark.parametrize(("rows", "extra"), [(QUALTRICS, 2), (SURVEYMONKEY, 1)])
def test_extra_header_rows_are_kept_unscored_and_counted(run, tmp_path, rows, extra):
    result = run("predict", write(tmp_path / "in.csv", rows), "-o", "out.csv", *FAST)
    written = read(Path("out.csv"))
    assert [row[:-2] for row in written] == [list(map(str, row)) for row in rows]
    assert [bool(row[-1]) for row in written[1:]] == [False] * extra + [True] * 2
    assert f"{extra} extra header row" in result.err and "Scored 2 of 2 rows" in result.err
    assert texts("out.csv") == [A, B]


@pytest.mark.parametrize("kind", ["csv", "tsv", "xlsx"])
def test_a_file_with_no_header(tmp_path, kind):
    path = write(tmp_path / f"in.{kind}", [["7", A], ["8", B]])
    assert load(path, no_header=True)[1] == [["1", "2"], ["7", A], ["8", B]]
    assert texts(path, no_header=True) == texts(path, no_header=True, text_columns=["2"]) == [A, B]


def test_one_column_with_no_header_keeps_its_commas(tmp_path):
    assert texts(saved(tmp_path, f"{A}\ntext\n{A}\n"), no_header=True) == [A, "text", A]


@pytest.mark.parametrize(("name", "separator"), [("in.tsv", "\t"), ("in.csv", ",")])
@pytest.mark.parametrize("rows_before", [0, 300])
def test_stray_quotes_do_not_merge_rows(tmp_path, name, separator, rows_before):
    content = "id,text\n" + "0,ok\n" * rows_before + '1,"I love queues\n2,fine\n3,a screen of 5"\n4,ok\n'
    path = saved(tmp_path, content.replace(",", separator), name)
    assert refusal(path).option == "literal_quotes"
    assert texts(path, literal_quotes=True)[rows_before:] == ['"I love queues', "fine", 'a screen of 5"', "ok"]


def test_a_text_of_several_lines_may_hold_commas(tmp_path):
    assert texts(saved(tmp_path, 'id,text\n1,"Hello\nThanks, Al"\n')) == ["Hello\nThanks, Al"]


def test_a_space_before_a_quote_shifts_no_column(tmp_path):
    rows = f'1, "{A}", 1,\n2, "{B}", 5,\n'
    assert load(saved(tmp_path, "id, text, stars, note\n" + rows))[1][1:] == [["1", A, "1", ""], ["2", B, "5", ""]]
    assert "space before an opening quote" in str(refusal(saved(tmp_path, "id,text,stars,note\n" + rows)))


def test_short_rows_are_counted(run, tmp_path):
    result = run("predict", saved(tmp_path, "id,text,stars\n1,Fine,5\n\n2,Oh good\nit broke,1\n"), *FAST)
    assert len(result.rows) == 3 and "2 rows had too few fields" in result.err and "line 4 of" in result.err


ROWS = [{"id": 1, "text": A}, {"id": 2, "text": B}]
LISTING = {"kind": "Listing", "data": {"after": None, "children": [{"data": {"body": A}}, {"data": {"body": B}}]}}


@pytest.mark.parametrize("chunk_bytes", [1, 65536])
@pytest.mark.parametrize(
    ("document", "options"),
    [
        ({"status": 200, "message": "Success", "took": 1.25, "data": ROWS}, {}),
        ({"data": ROWS, "includes": {"users": [{"name": "Al"}]}, "meta": {"count": 2}}, {}),
        ({"data": ROWS, "replies": ROWS[:1]}, {"records": "data"}),
        ({"message": "Success", "data": [{"q1": A}, {"q1": B}]}, {"text_columns": ["q1"]}),
        ({"texts": [A, B]}, {"records": "texts"}),
        (LISTING, {}),
        ([LISTING, {"data": {"children": []}}], {"records": "data.children", "text_columns": ["data.body"]}),
        ([{"tweet": {"full_text": text, "user": {"description": "I like tea"}}} for text in (A, B)], {}),
        ([{"text": text, "reply": {"text": "Sorry to hear it"}} for text in (A, B)], {}),
    ],
)
def test_rows_are_found_inside_json(tmp_path, monkeypatch, document, options, chunk_bytes):
    monkeypatch.setattr(source, "_CHUNK_BYTES", chunk_bytes)
    assert texts(saved(tmp_path, json.dumps(document, indent=1), "in.json"), **options) == [A, B]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps({"data": ROWS, "replies": ROWS}),
        json.dumps({"message": "Success", "data": [{"q1": A}]}),
        json.dumps({"message": "Success", "data": []}),
        json.dumps({"text": A, "comments": ROWS}),
        (json.dumps({"message": "Success", "data": ROWS}) + "\n") * 2,
        (json.dumps({"data": ROWS}) + "\n") * 2,
    ],
)
def test_an_unclear_envelope_asks_for_its_records(tmp_path, content):
    assert refusal(saved(tmp_path, content, "in.json")).option == "records"


def test_one_record_with_a_list_is_a_row(tmp_path):
    content = json.dumps({"text": A, "hashtags": [{"text": "fail"}]})
    assert texts(saved(tmp_path, content, "in.jsonl")) == texts(saved(tmp_path, content, "in.json"), records=".") == [A]


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
def test_nested_fields_stay_nested_where_they_can(run, tmp_path, kind):
    path = write(tmp_path / f"in.{kind}", [["id", "tweet"], [1, {"full_text": A, "lang": "en"}], [2, None]])
    run("predict", path, "-o", f"out.{kind}", *FAST)
    assert [row[:-2] for row in read(Path(f"out.{kind}"))] == read(path)
    run("predict", path, "-o", "out.csv", "--text-column", "tweet.full_text", *FAST)
    assert [row[2:4] for row in read(Path("out.csv"))] == [["tweet.full_text", "tweet.lang"], [A, "en"], ["", ""]]
    assert texts("out.csv") == texts(f"out.{kind}") == [A, ""]


def test_joined_files_are_matched_by_name(run, tmp_path):
    records = [{"id": 1, "text": A}, {"text": B, "id": 2}, {"id": 3, "text": A, "thread": {"ts": "1"}}]
    for number, record in enumerate(records):
        saved(tmp_path, json.dumps(record), f"{number}.jsonl")
    joined = map(json.loads, run("predict", "*.jsonl", *FAST).out.splitlines())
    assert [dict(list(row.items())[:-3]) for row in joined] == records
    write(tmp_path / "a.csv", [["id", "text"], [1, A]])
    write(tmp_path / "b.csv", [["Text", "id"], [B, 2]])
    assert [(row["id"], row["text"]) for row in run("predict", "*.csv", *FAST).rows] == [("1", A), ("2", B)]


@pytest.mark.parametrize("column", ["Description", "Comment"])
def test_notes_are_not_scored_for_their_columns_name(tmp_path, column):
    notes = [["Field", column], ["Q1", "What the guest wrote"]]
    path = workbook(tmp_path / "in.xlsx", About=notes, Responses=[["id", "Q1"], [1, A], [2, B]])
    assert refusal(path).choices == ["About", "Responses"]
    assert texts(path, text_columns=["Q1"]) == [A, B]
    assert texts(workbook(path, About=[["Field", "Meaning"], notes[1]], Data=[["review"], [A], [B]])) == [A, B]


def test_a_number_too_large_for_its_date_format_stays_a_number(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "in.xlsx", {"date_1904": True}) as book:
        sheet, as_date = book.add_worksheet(), book.add_format({"num_format": "yyyy-mm-dd"})
        sheet.write_row(0, 0, ["order", "day"])
        sheet.write_row(1, 0, [20240131, date(2024, 1, 31)], as_date)
    assert read(convert(tmp_path / "in.xlsx", tmp_path / "out.csv"))[1] == ["20240131", "2024-01-31"]


def test_text_that_looks_like_escapes_survives_a_workbook(tmp_path):
    rows = [["text"], ["_x005F_x0041_"], ["_x0041\r"], ["_x0041__x0042_x0043_"]]
    assert load(convert(write(tmp_path / "in.csv", rows), tmp_path / "out.xlsx"))[1] == rows


def test_long_decimals_are_text_in_a_workbook(tmp_path):
    amounts = [Decimal("1234567890123456.00"), Decimal("12345678901234.56"), Decimal("1234567890123.45")]
    pq.write_table(pa.table({"amount": amounts}), tmp_path / "in.parquet")
    rows = read(convert(tmp_path / "in.parquet", tmp_path / "out.xlsx"))
    assert rows[1:] == [["1234567890123456.00"], ["12345678901234.56"], [1234567890123.45]]


def test_a_workbook_that_lacks_an_optional_part_is_read(tmp_path):
    with (
        zipfile.ZipFile(workbook(tmp_path / "a.xlsx", Data=[["id", "text"], [1, A]])) as whole,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as sparse,
    ):
        for name in whole.namelist():
            sparse.writestr(name, whole.read(name).replace(b'<c r="A2"', b'<c r="A2" s=""'))
    assert load(tmp_path / "b.xlsx")[1] == [["id", "text"], [1, A]]


def write_ods(path, rows):
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    body = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="May">'
            f"{body}</table:table></office:spreadsheet></office:body></office:document-content>",
        )


def test_inputs_that_cannot_be_written_get_another_ending_in_a_folder(run, tmp_path):
    (tmp_path / "in").mkdir()
    write_ods(tmp_path / "in" / "a.ods", [["id", "text"], ["01", A]])
    saved(tmp_path, pa.compress(json.dumps(ROWS).encode(), "zstd", asbytes=True), "in/b.json.zst")
    assert run("predict", "in", "-o", "out", *FAST).code == 0
    assert read(Path("out/a.xlsx"))[1][:2] == ["01", A] and texts("out/b.json") == [A, B]
    assert "not written" in run("predict", "in/a.ods", "-o", "b.ods", *FAST).err
    assert "only with gzip" in run("predict", "in", "-o", "b.zip", *FAST).err


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "json", "parquet", "xlsx"])
def test_a_zip_of_one_table_is_read(tmp_path, kind):
    with zipfile.ZipFile(tmp_path / "in.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(write(tmp_path / f"a.{kind}", [["text"], [A], [B]]), f"export/a.{kind}")
        archive.writestr("README.txt", "About this export")
        archive.writestr(f"__MACOSX/export/._a.{kind}", "")
    assert texts(tmp_path / "in.zip") == [A, B]
    with zipfile.ZipFile(tmp_path / "in.zip", "a") as archive:
        archive.writestr("b.csv", "text\n")
    assert "Unpack it" in str(refusal(tmp_path / "in.zip"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.zip", "text\n", "not a zip archive"),
        ("in.7z", "text\n", "Unpack it"),
        ("in.csv.zst", pa.compress(b"text\n" + b"a b\n" * 9000, "zstd", asbytes=True)[:-4], "zstd -d"),
        ("in.xls", "<html><table>", "save it again as .xlsx"),
        ("in.csv.gz", gzip.compress(b"text" + b"," * 100_000), "16,384 columns"),
        ("in.csv", "id,text\n1,a\n" + "," * 20_000, "Line 3 .* 16,384 columns"),
        ("in.jsonl", json.dumps(dict.fromkeys(range(20_000), "a")), "16,384 columns"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_what_cannot_be_read_gets_a_remedy(tmp_path, name, content, message):
    with pytest.raises(DeadpanError, match=message):
        load(saved(tmp_path, content, name))


def test_the_limit_on_a_json_record_spares_a_long_document(tmp_path, monkeypatch):
    monkeypatch.setattr(json_scanner, "MAX_RECORD_CHARACTERS", 1000)
    monkeypatch.setattr(json_scanner, "_LONG_VALUE_CHARACTERS", 100)
    for chunk_bytes in (64, 65536):
        monkeypatch.setattr(source, "_CHUNK_BYTES", chunk_bytes)
        assert "over 1,000 characters" in str(refusal(saved(tmp_path, json.dumps([{"text": "a" * 1010}]), "in.json")))
        assert texts(saved(tmp_path, json.dumps([{"text": "a" * 900}] * 2), "in.json")) == ["a" * 900] * 2
        assert texts(saved(tmp_path, json.dumps({"data": ROWS * 100}), "in.json")) == [A, B] * 100


def test_values_that_another_format_cannot_hold(tmp_path):
    with pytest.raises(DeadpanError, match="half of a character"):
        convert(saved(tmp_path, '{"text": "a \\ud83d"}', "in.jsonl"), tmp_path / "out.xlsx")
    path = saved(tmp_path, '{"x": 1e9999999999999999999999}', "in.jsonl")
    for kind in ("parquet", "xlsx"):
        assert read(convert(path, tmp_path / f"out.{kind}"))[1] == ["1e9999999999999999999999"]


def test_parquet_string_views_are_read(tmp_path):
    pq.write_table(pa.table({"text": pa.array([A, None, B], pa.string_view()), "id": [1, None, 3]}), tmp_path / "a.pq")
    assert texts(tmp_path / "a.pq") == [A, B]


@pytest.mark.parametrize("kind", ["plain", "categorical", "nested", "json"])
def test_batches_are_bounded_by_their_decoded_size(tmp_path, kind):
    long, path = "x" * 50_000, tmp_path / "in.parquet"
    if kind == "json":
        path = saved(tmp_path, (json.dumps({"doc": [[long]]}) + "\n") * 300, "in.jsonl")
    else:
        column = pa.array([[long] if kind == "nested" else long] * 300)
        pq.write_table(pa.table({"doc": column.dictionary_encode() if kind == "categorical" else column}), path)
    with open_table(str(path), ReadOptions()) as (opened, _):
        sizes = list(map(len, opened.batches))
    assert sum(sizes) == 300 and max(sizes) * len(long) <= 2 * table.BATCH_CHARACTERS


@pytest.mark.parametrize("resaved_as", [None, "xlsx"])
def test_a_sheet_gives_back_its_sources_texts(run, tmp_path, resaved_as):
    originals = ["@shop thanks for nothing", "=) what a day", "'@shop' is their name", "'tis a fine day", "- not good"]
    assert run("sample", write(tmp_path / "in.csv", [["text"], *zip(originals)]), "-o", "sheet.csv").code == 0
    rows = read(Path("sheet.csv"))
    assert all(row[-2].startswith("'") for row in rows[1:])
    sheet = write(tmp_path / "sheet.xlsx", rows) if resaved_as else "sheet.csv"
    assert sorted(texts(sheet)) == sorted(originals)
    scored = list(csv.reader(run("predict", sheet, *FAST).out.splitlines()))
    assert [row[:-2] for row in scored] == rows
    assert sorted(row[-2] for row in scored[1:]) == sorted(
        row["sarcasm_probability"] for row in run("predict", "in.csv", *FAST).rows
    )


def test_an_old_excel_workbook_is_read():
    opened, rows = load(Path(__file__).parent / "fixtures" / "workbooks" / "reviews.xls")
    assert (opened.sheet, opened.header_row) == ("May", 3)
    assert rows == [["", "id", "day", "text"], [None, 7, date(2024, 1, 31), A]]
