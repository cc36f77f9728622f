import re
import shutil
from pathlib import Path

import pytest
from exports import export, figures, words
from sentences import FOREIGN, PLAIN, SARCASM, TEXTS
from table_files import read, write

MARKUP = '<img src=x onerror="document.title=1">'


@pytest.fixture(scope="module")
def scored_once(tmp_path_factory):
    return tmp_path_factory.mktemp("scored")


@pytest.fixture
def scored(run, tmp_path, scored_once):
    if not (scored_once / "scored.csv").exists():
        run("predict", export(scored_once / "in.csv"), "-o", scored_once / "scored.csv", "--sentiment")
    shutil.copytree(scored_once, tmp_path, dirs_exist_ok=True)
    return "scored.csv"


def label(path):
    header, *rows = read(Path(path))
    write(Path(path), [header, *([*row[:-1], "yes" if SARCASM in row[-2] else "no"] for row in rows)])


@pytest.mark.parametrize("kind", ["csv", "jsonl", "parquet", "xlsx"])
def test_a_full_report(run, tmp_path, kind):
    run("predict", export(tmp_path / "in.csv"), "-o", f"scored.{kind}", "--sentiment")
    flags = ["--by", "region", "--time-column", "date", "--rating-column", "stars"]
    found = figures(run, f"scored.{kind}", *flags, "--follow-up", f"calls.{kind}")
    north, south = found["groups"]["Region"]
    assert (north["name"], north["rows"], north["flagged"], north["stands_out"]) == ("North", 200, 100, "higher")
    assert (south["name"], south["flagged"], south["low"]) == ("south", 0, 0) and south["estimate"] < 0.03
    assert (north["estimate"] + south["estimate"]) / 2 == pytest.approx(found["share"]["estimate"])
    assert [period["name"] for period in found["time"]["periods"]] == ["2024-01", "2024-02", "2024-03"]
    assert found["follow_up"]["rows"] == 100 and found["time"]["trend"]["direction"] == "unclear"
    page = words()
    assert "25% flagged 100 rows" in page and "<mark>" in Path("report.html").read_text("utf-8")
    assert "Of 100 rows rated 2 or lower, 100 read as praise, and the detector flags 100" in page
    assert page.index("How much?") < page.index("Is it rising?") < page.index("Literal and") < page.index("Methods")
    assert page.count("Because") <= 4  # once in each list, though 100 rows have it
    assert "Scored 100 of 100 rows and flagged 100" in run("predict", f"calls.{kind}", "--prefix", "again_").err


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_labelled_sample_gives_the_true_share(run, scored, kind):
    run("sample", scored, "-o", f"sheet.{kind}", "-n", 100)
    label(f"sheet.{kind}")
    header, *rows = read(Path(scored))
    write(Path(scored), [header, *sorted(rows)])  # row numbers no longer match
    result = run("report", scored, "-o", "report.html", "--labels", f"sheet.{kind}", "--by", "region")
    share, low, high = map(int, re.search(r"(\d+)% \(95% interval (\d+)% to (\d+)%\), from 100", result.err).groups())
    assert abs(share - 25) <= 1 and 19 <= low < 25 < high <= 31
    assert "rests on 100 labelled rows" in words() and "prediction-powered" in words()
    assert "label a random sample" not in words()


def test_labels_may_stand_in_the_scored_file(run, scored):
    assert (
        "25% (95% interval 21% to 29%), from 400"
        in run("report", scored, "-o", "r.html", "--label-column", "truth").err
    )


def test_unsound_samples_are_refused(run, scored, tmp_path):
    run("sample", scored, "-o", "uncertain.csv", "--for", "training", "-n", 40)
    run("sample", scored, "-o", "blank.csv")
    label("uncertain.csv")
    write(tmp_path / "other.csv", [["text", "label"], *([text, 0] for text in TEXTS)])
    for sheet, message in [("uncertain.csv", "aren't random"), ("blank.csv", "Only 0"), ("other.csv", "aren't in the")]:
        result = run("report", scored, "-o", "report.html", "--labels", sheet)
        assert result.code == 2 and message in result.err and not Path("report.html").exists()


def test_other_languages_and_blanks_are_left_out(run, tmp_path):
    run(
        "predict",
        write(tmp_path / "in.csv", [["id", "text"], *enumerate([PLAIN, SARCASM, "", *FOREIGN])]),
        "-o",
        "scored.csv",
    )
    run("report", "scored.csv", "-o", "report.html")
    assert "2 of 9 rows counted" in words() and "too long: 1 row. Left out as not English: 6 rows." in words()
    assert "50% flagged" in words()


def test_the_estimate_ignores_the_threshold_and_base_rate(run, scored):
    run("predict", "in.csv", "-o", "moved.csv", "--threshold", 0.99, "--base-rate", 0.02, "--prefix", "my_")
    one, other = (run("report", path, "-o", "report.html").err.splitlines()[-2] for path in (scored, "moved.csv"))
    assert one == other and one.startswith("Estimated")


def test_a_file_without_its_record_is_checked_against_the_model(run, tmp_path):
    Path("piped.csv").write_text(run("predict", export(tmp_path / "in.csv", 20), "--model", "fast").out, newline="")
    assert "--model" in run("report", "piped.csv", "-o", "report.html").err
    assert run("report", "piped.csv", "-o", "report.html", "--model", "fast").code == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.csv"], "Score the file first"),
        (["scored.csv", "--by", "nope"], "no column 'nope'"),
        (["scored.csv", "--time-column", "region"], "--time-format"),
        (["scored.csv", "--rating-column", "region"], "not a number"),
        (["scored.csv", "--rating-column", "sarcasm_probability"], "--low-rating"),
        (["scored.csv", "--threshold", "0.9"], "score it again"),
        (["scored.csv", "-o", "scored.csv"], ".html"),
        (["scored.csv", "--json", "scored.csv.deadpan.json"], "its own name"),
        (["scored.csv", "--follow-up", "./scored.csv"], "its own name"),
        (["scored.csv", "--follow-up", "calls.html"], "writes a table"),
        (["scored.csv", "--period", "week"], "--time-column"),
        (["scored.csv", "--time-column", "date", "--period", "decade"], "hour, day, week"),
        (["scored.csv", "--sentiment-column", "region"], "not positive, neutral or negative"),
    ],
)
def test_bad_requests_exit_2(run, scored, arguments, message):
    result = run("report", "-o", "report.html", *arguments)
    assert result.code == 2 and message in result.err


def test_accents_match_however_they_are_encoded(run, tmp_path):
    shops = ["Café Nord", "Cafe\u0301  nord", "Ｃａｆé\u00a0Nord"]
    write(tmp_path / "in.csv", [["text", "Marché"], *([f"{PLAIN} Café {row}.", shops[row % 3]] for row in range(30))])
    sheet = [[f"{PLAIN} Cafe\u0301 {row}.", row < 3] for row in range(30)]
    write(tmp_path / "sheet.csv", [["text", "label"], *sheet])
    run("predict", "in.csv", "-o", "scored.csv")
    result = run("report", "scored.csv", "-o", "report.html", "--by", "marche\u0301", "--labels", "sheet.csv")
    assert "from 30 labels" in result.err and "Café Nord 30 " in words()


def test_many_groups_are_folded(run, scored):
    run("report", scored, "-o", "report.html", "--by", "review")
    assert "(380 more, together) 380" in words()


@pytest.mark.parametrize("width", [360, 1200])
def test_users_text_stays_text_in_a_browser(run, tmp_path, browser, width):
    rows = [["text", MARKUP], [f"{SARCASM} {MARKUP} </blockquote>{{{{ 7 * 7 }}}} {'w' * 200} /s", MARKUP], [PLAIN, "b"]]
    run("predict", write(tmp_path / "in.csv", rows), "-o", "a&amp;b.csv")
    run("report", "a&amp;b.csv", "-o", "report.html", "--by", MARKUP)
    browser.open((tmp_path / "report.html").as_uri(), width)
    assert browser.title == "Sarcasm in a&amp;b.csv" and not browser.find_elements("css selector", "img, script")
    assert (
        browser.find("#strongest blockquote").text == rows[1][0] and browser.find(".groups h2").text == f"By {MARKUP}"
    )
    assert not browser.scrolls_sideways() and browser.errors() == []
