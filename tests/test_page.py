"""The web page in a real browser. A text that ends in /s is flagged whatever the model's weights."""

import base64
import csv
import re

import openpyxl
import pytest
from selenium.webdriver import ActionChains, Keys
from sentences import FOREIGN, PLAIN, SARCASM, THINGS
from servers import gated, serving_in_thread

import deadpan

MARKUP = "<img src=x onerror=alert(1)>"
DROP = """const files = new DataTransfer();
files.items.add(new File([arguments[1]], arguments[0]));
document.querySelector("#drop").dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true}));"""
TAGGED = [f"I just love this {thing}, {again} /s" for thing in THINGS for again in ("again", "as ever", "truly")]
SINCERE = [f"The {thing} arrived on {day}." for thing in THINGS for day in ("Monday", "Friday")]


@pytest.fixture(scope="module")
def url():
    with serving_in_thread() as server:
        yield server.url


@pytest.fixture
def page(browser, url, tmp_path):
    """The page, in a tab that remembers nothing. Downloads go to `tmp_path`."""
    browser.open(url)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    browser.shown("#model", "Model")
    yield browser
    browser.execute_script("sessionStorage.clear()")


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


def choose_file(page, path, content=None):
    if content is not None:
        path.write_bytes(content)
    page.find("#file").send_keys(str(path))


def score(page):
    page.shown("#score").click()
    return page.shown("#status", "Done").text


def saved(page, button, folder, pattern):
    page.shown(button).click()
    # Chromium reserves the name with an empty file, and replaces it when the download ends.
    [path] = page.until(lambda: [path for path in folder.glob(pattern) if path.stat().st_size])
    content = path.read_text("utf-8-sig")
    path.unlink()
    return content


@pytest.mark.parametrize("width", [360, 1200])
def test_a_text_is_checked_by_keyboard(browser, url, width):
    text = f"🙄🙄 {SARCASM} {MARKUP} /s"
    browser.open(url, width)
    press(browser, Keys.TAB)
    browser.execute_script("document.activeElement.value = arguments[0]", text)  # the driver can't type emoji
    press(browser, Keys.TAB, "It is late.", Keys.TAB, Keys.ENTER)
    detector = deadpan.load("fast")
    [expected] = detector.predict([text], ["It is late."], explain=True)
    assert browser.shown(".headline").text == "Sarcastic" and "so this one is flagged" in browser.find(".meaning").text
    assert browser.find("#answer blockquote").text == text and not browser.texts("img")
    assert browser.texts("mark") == [text[start:end] for start, end, _ in expected.spans]
    by_chance = sorted(expected.sentences, key=lambda sentence: -sentence.probability)
    assert browser.texts(".sentences dd") == [text[start:end] for start, end, _ in by_chance] and len(by_chance) > 1
    gauge, cut_off = browser.find(".gauge").rect, browser.find(".cut-off").rect
    assert (cut_off["x"] - gauge["x"]) / gauge["width"] == pytest.approx(detector.threshold, abs=0.01)
    assert "on a scale from -1" in browser.find(".sentiment").text
    assert not browser.scrolls_sideways() and browser.errors() == []


def test_a_sincere_text_has_no_highlights_and_a_foreign_one_has_a_warning(page):
    page.find("#text").send_keys(PLAIN, Keys.CONTROL, Keys.ENTER)
    assert page.shown(".headline").text == "Not sarcastic" and not page.texts("mark, .warning")
    page.find("#text").clear()
    page.find("#text").send_keys(FOREIGN[0], Keys.CONTROL, Keys.ENTER)
    assert "English" in page.shown("#answer .warning").text


def test_from_a_dropped_file_to_a_report_with_labels_on_a_phone(page, url, tmp_path):
    page.open(url, 360)
    rows = [f"=1+1;{MARKUP} {TAGGED[0]};{MARKUP}", *(f"7;{text};north" for text in TAGGED[1:])]
    rows += [*(f"0042;{text};south" for text in SINCERE), "8;;south"]
    page.execute_script(DROP, f"{MARKUP}.csv", "\n".join([f"id;review;{MARKUP}", *rows]))
    assert f"{MARKUP}.csv" in page.shown("#file-summary", "The text is in “review”").text
    assert page.texts("#preview th") == ["id", "review", MARKUP]
    assert score(page) == "Done: scored 50 of 51 rows, and flagged 30 as sarcastic."
    assert "blank" in page.find("#notes").text and page.switch_to.active_element == page.find("#score")

    page.shown("#row-count", "1 to 20 of 30 rows")
    page.find("#next").click()
    page.shown("#row-count", "21 to 30 of 30 rows")
    page.find("#rows summary").click()
    assert "/s" in page.shown("#rows .verdict").text
    page.choose("show", "All rows")
    page.choose("column", MARKUP)
    page.choose("value", "south")
    page.find("[name=words]").send_keys("KETTLE friday", Keys.ENTER)
    page.shown("#row-count", "1 to 1 of 1 row")
    assert page.texts("#rows blockquote") == ["The kettle arrived on Friday."] and "row 39" in page.find("#rows").text
    scored = list(csv.DictReader(saved(page, "#download", tmp_path, "*-scored.csv").splitlines()))
    assert [(row["id"], row["sarcasm_flag"]) for row in scored[::49]] == [("'=1+1", "true"), ("0042", "false")]

    unlabelled_report = saved(page, "#save-report", tmp_path, "*-report.html")
    page.find("#start-labelling").send_keys(Keys.ENTER)
    page.shown("#card-title", "Text 1:")
    first = page.find("#card-text").text
    press(page, "n", Keys.BACKSPACE, "Y", "u", "nnny" * 8)
    page.shown("#label-count", "33 labels, 9 sarcastic. The report counts them")
    sheet = list(csv.DictReader(saved(page, "#save-labels", tmp_path, "*-labels.csv").splitlines()))
    assert [row["label"] for row in sheet] == ["yes", "", *["no", "no", "no", "yes"] * 8] and sheet[0]["text"] == first
    page.choose("by", MARKUP)
    assert not page.texts("img") and not page.scrolls_sideways() and page.errors() == []

    page.refresh()
    page.shown("#label-count", "33 labels")
    tab = page.current_window_handle
    page.find("#report").send_keys(Keys.ENTER)
    page.switch_to.window(page.until(lambda: set(page.window_handles) - {tab}).pop())
    try:
        assert f"{MARKUP}.csv" in page.shown("h1").text and not page.texts("img")
        page.until(lambda: page.execute_script("return document.readyState") == "complete")
        report = page.find("body").text
        assert re.search(r"\b33 (\w+ )?label", report) and "north" in report
        assert page.find("main").value_of_css_property("max-width") != "none"  # its styles apply
    finally:
        page.close()
        page.switch_to.window(tab)
    assert "33 label" not in unlabelled_report and page.errors() == []


def test_the_sheet_header_and_column_are_corrected_from_lists(page, tmp_path):
    book = openpyxl.Workbook()
    for title in ("January", "February"):
        sheet = book.create_sheet(title)
        for row in (["review", "note"], [f"{title} was fine.", TAGGED[0]], [SINCERE[0], TAGGED[1]]):
            sheet.append(row)
    book.save(tmp_path / "mine.xlsx")
    choose_file(page, tmp_path / "mine.xlsx")
    assert "Choose the “Sheet”" in page.shown("#file-error").text and "--" not in page.find("#file-error").text
    assert page.find("[name=sheet]").get_attribute("aria-invalid") and not page.find("#score").is_displayed()
    page.choose("sheet", "February")
    page.shown("#preview", "February was fine.")
    assert "flagged 0" in score(page) and page.texts("[name=header_row] :checked") == ["Row 1 (found)"]

    page.choose("text_column", "note")
    page.shown("#status", "The options have changed")
    assert not page.find("#report").is_displayed() and page.texts("th.chosen") == ["note"]
    page.choose("text_column", "review")
    page.shown("#status", "flagged 0")
    page.choose("header_row", "Row 2")
    page.until(lambda: page.texts("#preview th") == ["February was fine.", TAGGED[0]])
    page.choose("header_row", "No header")
    page.until(lambda: page.texts("#preview th") == ["1", "2"])
    page.choose("text_column", "2")
    page.shown("#file-summary", "The text is in “2”")
    assert score(page) == "Done: scored 3 of 3 rows, and flagged 2 as sarcastic."
    assert "3 rows" in saved(page, "#save-report", tmp_path, "*-report.html")


def test_a_file_chosen_again_is_read_again_with_fresh_options(page, tmp_path):
    path = tmp_path / "mine.csv"
    choose_file(page, path, "review\nThe café was shut\n".encode("windows-1252"))
    assert "mine.csv is not UTF-8" in page.shown("#file-error").text and "--" not in page.find("#file-error").text
    assert page.switch_to.active_element.tag_name != "select"
    page.choose("encoding", "Western European (Windows)")  # which the error has opened
    page.shown("#preview", "The café was shut")
    score(page)
    choose_file(page, path, "\n".join(["review", "A naïve plan", *FOREIGN[1:]]).encode())
    page.shown("#preview", "A naïve plan")
    assert not page.find("#results").is_displayed()
    score(page)
    assert "not English" in page.find("#notes .warning").text
    choose_file(page, tmp_path / "photo.png", b"\x89PNG\r\n\x1a\n")
    page.shown("#file-error", "photo.png is not a table")
    assert not page.find("#score").is_displayed()


def test_a_job_shows_its_progress_outlasts_a_reload_and_an_outage_and_can_be_cancelled(page, tmp_path):
    def go_offline(offline):
        conditions = {"offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
        page.execute_cdp_cmd("Network.enable", {})
        page.execute_cdp_cmd("Network.emulateNetworkConditions", conditions)

    choose_file(page, tmp_path / "mine.csv", "\n".join(["text", *["Fine."] * 256, *["slow"] * 768]).encode())
    with gated() as gate:
        page.shown("#score").click()
        page.shown("#status", "256 of 1,024 rows")
        assert page.find("#progress").get_property("value") == 0.25
        page.find("#cancel").click()
        page.shown("#status", "Cancelled")
        page.find("#score").click()
        page.shown("#status", "Waiting")
        page.refresh()
        page.shown("#status", "Waiting")
        go_offline(True)
        try:
            page.shown("#status", "can't be reached")
        finally:
            go_offline(False)
        page.find("#text").click()
        gate.opened.set()
        page.shown("#status", "Done: scored 1,024")
    assert len(gate.batches) == 2 + 4 and page.switch_to.active_element == page.find("#text")


def test_an_error_of_the_report_opens_its_control_and_the_page_prints_whole(page, tmp_path):
    rows = [f"{text}\tnorth\t0.9" for text in TAGGED]
    choose_file(page, tmp_path / "mine.tsv", "\n".join(["text\tshop\tmood", *rows]).encode())
    score(page)
    page.choose("sentiment_column", "mood")
    page.find("#save-report").click()
    assert "“Scale”" in page.shown("#report-error").text and "--" not in page.find("#report-error").text
    assert page.find("[name=sentiment_range]").get_attribute("aria-invalid")
    page.choose("sentiment_range", "0 to 1")  # which the error has opened
    follow_up = saved(page, "#follow-up", tmp_path, "*-follow-up.tsv")
    assert sorted(row["text"] for row in csv.DictReader(follow_up.splitlines(), delimiter="\t")) == sorted(TAGGED)
    page.shown("#row-count", "1 to 20")
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    try:
        rows = page.find("#rows")
        assert rows.get_property("scrollHeight") <= rows.rect["height"] and not page.find("#score").is_displayed()
        assert base64.b64decode(page.print_page()).startswith(b"%PDF")
    finally:
        page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": ""})


def test_the_page_asks_for_the_token_and_says_when_it_is_wrong(browser):
    with serving_in_thread(token="sésame") as server:
        browser.open(server.url)
        browser.shown("#token").send_keys("guess", Keys.ENTER)
        browser.shown("#token-error", "That token is wrong.")
        browser.find("#token").clear()
        browser.find("#token").send_keys("sésame", Keys.ENTER)
        browser.find("#text").send_keys(PLAIN, Keys.CONTROL, Keys.ENTER)
        assert browser.shown(".headline").text == "Not sarcastic" and not browser.find("#token").is_displayed()
