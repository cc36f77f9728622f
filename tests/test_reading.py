"""Files as people really save them."""

import gzip
import re
import zipfile

import pytest
import xlsxwriter
from table_files import load, write

from deadpan import DeadpanError
from deadpan.tables.selection import TextSelection

CLEAN = "id,text\n01,Café time\n02,Fine\n"
ROWS = [["id", "text"], ["01", "Café time"], ["02", "Fine"]]


def saved(tmp_path, content, name="in.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return tmp_path / name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "title",
    ["", "\n\n", "Reviews\n", "Customer reviews,\n,\n", "Export, May 2024\n", "Source:,Shop\n", '"Top" ten\nMay\n\n'],
)
def test_dialects_and_titles(tmp_path, encoding, line_end, separator, title):
    content = (title + CLEAN).replace(",", separator).replace("\n", line_end)
    assert load(saved(tmp_path, content.encode(encoding)))[1] == ROWS


@pytest.mark.parametrize(
    "content",
    ["sep=;\n" + CLEAN.replace(",", ";"), "Source,Shop\n\n" + CLEAN, CLEAN.rstrip(), CLEAN.replace("Fine", "Fine,,")],
)
def test_other_habits(tmp_path, content):
    assert load(saved(tmp_path, content))[1] == ROWS


def test_commas_in_texts_do_not_outvote_the_separator(tmp_path):
    rows = load(saved(tmp_path, "id;text\n1;a,b,c\n2;d,e,f\n3;g,h,i\n4;j,k,l\n5;m,n,o\n"))[1]
    assert rows[:2] == [["id", "text"], ["1", "a,b,c"]]


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "xlsx"])
def test_empty_rows_are_skipped_and_counted(tmp_path, kind):
    table, rows = load(write(tmp_path / f"in.{kind}", [ROWS[0], [None, None], ROWS[1], ["", " "], ROWS[2]]))
    assert (rows, table.empty_rows) == (ROWS, 2)


@pytest.mark.parametrize("title", ["", "Reviews\n\n", "Export, May\n"])
def test_one_column_keeps_blank_rows_and_unquoted_commas(tmp_path, title):
    table, rows = load(saved(tmp_path, title + "Text\nGreat, a delay\n\nmeh;review\nreview\nOh, good, more\n"))
    assert rows == [["Text"], ["Great, a delay"], [""], ["meh;review"], ["review"], ["Oh, good, more"]]
    assert table.empty_rows == 0


def test_a_value_that_sounds_like_a_header_is_not_one(tmp_path):
    assert load(saved(tmp_path, "who,kind\nann,comment\nbob,post\n"))[1][0] == ["who", "kind"]


@pytest.mark.parametrize("title", ["Reviews", "Reviews,"])
def test_a_title_is_not_the_header_of_unusual_columns(tmp_path, title):
    assert load(saved(tmp_path, f"{title}\nid,words\n1,a\n2,b\n3,c\n4,d\n5,e\n"))[1][0] == ["id", "words"]


def test_unquoted_tsv_keeps_its_quotes(tmp_path):
    rows = load(saved(tmp_path, 'id\ttext\n1\t"Great" service\n2\t"oh\n3\tno\n', "in.tsv"))[1]
    assert [text for _, text in rows[1:]] == ['"Great" service', '"oh', "no"]


def test_a_txt_file_is_lines_unless_it_is_a_table(tmp_path):
    assert load(saved(tmp_path, CLEAN.replace(",", "\t").encode("utf-16"), "in.txt"))[1] == ROWS
    assert load(saved(tmp_path, 'Nice, review\n"Oh, no\n', "in.txt"))[1] == [["text"], ["Nice, review"], ['"Oh, no']]


def test_stated_options_are_obeyed(tmp_path):
    path = saved(tmp_path, ("a~b\n" + CLEAN.replace(",", "~")).encode("cp1252"), "in.dat")
    assert load(path, format="csv", separator="~", encoding="windows-1252", header_row=2)[1] == ROWS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", CLEAN.encode("cp1252"), "--encoding"),
        ("in.csv", CLEAN.replace("é", "e").encode("utf-16-le"), "--encoding"),
        ("in.csv", CLEAN.encode("utf-32"), "--encoding"),
        ("in.csv", (CLEAN * 9000).encode() + b"\xe9", "--encoding"),
        ("in.json", '[{"text": "a"}]'.encode("utf-16-le"), "--encoding"),
        ("in.csv", "", "empty"),
        ("in.csv", "\n\n", "empty"),
        ("in.csv", CLEAN + "03,Great, a delay\n", "Line 4 .* 3 fields"),
        ("in.csv", CLEAN + '03,"never closed\n04,x\n', "Line 4 .* quote"),
        ("in.csv.gz", gzip.compress(CLEAN.encode())[:-9], "cut off"),
        ("in.csv.gz", CLEAN, "not gzip"),
        ("in.jsonl", '{"text": "a"}\n{"text": oops}\n{"text": "c"}\n', "Line 2"),
        ("in.jsonl", '{"text": "a", "text": "b"}', "twice"),
        ("in.json", '[{"text": "a"},', "cut off"),
        ("in.json", '[{"text": "a"}] [{"text": "b"}]', "more follows"),
        ("in.json", "[[1, 2]]", "neither an object"),
        ("in.json", '{"text": ' + "[" * 500 + "]" * 500 + "}", "nested"),
        ("in.json", "[]", "empty"),
        ("in.parquet", CLEAN, "not Parquet"),
        ("in.xlsx", CLEAN, "not an XLSX"),
        ("in.xls", CLEAN, r"\.xlsx"),
        ("in.dat", CLEAN, "--input-format"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_files_get_their_cause(tmp_path, name, content, message):
    with pytest.raises(DeadpanError, match=message):
        load(saved(tmp_path, content, name))


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


def test_the_sheet_with_the_text_is_found_below_its_title(tmp_path):
    table, rows = load(workbook(tmp_path / "in.xlsx", About=[["Made in May"]], Data=[["Reviews"], [], *ROWS], Spare=[]))
    assert (table.sheet, table.title_rows, rows) == ("Data", 1, ROWS)


def test_two_sheets_with_text_need_a_choice(tmp_path):
    path = workbook(tmp_path / "in.xlsx", May=ROWS[:2], June=ROWS)
    with pytest.raises(DeadpanError, match=r"--sheet.*'May', 'June'"):
        load(path)
    assert load(path, sheet="june")[1] == load(path, sheet="2")[1] == ROWS
    with pytest.raises(DeadpanError, match="no sheet 'July'"):
        load(path, sheet="July")


def test_a_sheet_that_understates_its_size_is_read_whole(tmp_path):
    with (
        zipfile.ZipFile(workbook(tmp_path / "a.xlsx", Data=ROWS)) as good,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as bad,
    ):
        for name in good.namelist():
            bad.writestr(name, re.sub(b'<dimension ref="[^"]*"', b'<dimension ref="A1:A1"', good.read(name)))
    assert load(tmp_path / "b.xlsx")[1] == ROWS


def test_a_late_cell_outside_the_table_is_not_dropped(tmp_path):
    with pytest.raises(DeadpanError, match="Cell C302"):
        load(workbook(tmp_path / "in.xlsx", Data=[ROWS[0], *[ROWS[1]] * 300, ["03", "x", "stray"]]))


@pytest.mark.parametrize(
    "columns",
    [
        ["id", "TEXT"],
        ["review_id", " Review Text "],
        ["review_title", "reviewBody"],
        ["parent_comment", "comment"],
        ["description", "tweet"],
        ["comment_count", "content"],
    ],
)
def test_the_text_column_is_known_by_its_name(columns):
    assert TextSelection(columns, [], None).text_indices == [1]


@pytest.mark.parametrize("columns", [["text", "comment"], ["text", "Text"], ["a", "b"], ["Great review"]])
def test_an_unclear_text_column_lists_the_columns(columns):
    with pytest.raises(DeadpanError, match=f"--text-column.*{columns[0]}"):
        TextSelection(columns, [], None)
