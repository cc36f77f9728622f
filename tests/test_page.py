import csv
import time

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from sentences import PLAIN, SARCASM
from servers import serving

import deadpan

MARKUP = "<img src=x onerror=alert(1)>"
DROP = """const files = new DataTransfer();
files.items.add(new File([arguments[1]], arguments[0]));
document.querySelector("#drop").dispatchEvent(new DragEvent("drop", {dataTransfer: files, bubbles: true}));"""


@pytest.fixture(scope="module")
def url():
    with serving() as server:
        yield server.url


def press(browser, *keys):
    ActionChains(browser).send_keys(*keys).perform()


@pytest.mark.parametrize("width", [360, 1200])
def test_a_text_is_checked_by_keyboard(browser, url, width):
    text = f"🙄🙄 {SARCASM} {MARKUP} /s"
    browser.open(url, width)
    press(browser, Keys.TAB)
    browser.execute_script("document.activeElement.value = arguments[0]", text)  # the driver can't type emoji
    press(browser, Keys.TAB, "It is late.", Keys.TAB, Keys.ENTER)
    expected = deadpan.detect(text, "It is late.", explain=True)
    assert browser.shown("#verdict").text == "Sarcastic"
    assert browser.find("#probability").text == f"probability {expected.probability:.2f}"
    assert browser.find("#highlighted").text == text and not browser.find_elements("css selector", "img")
    marks = [mark.text for mark in browser.find_elements("css selector", "mark")]
    assert marks == [text[start:end] for start, end, _ in expected.spans]
    assert "intended -" in browser.find("#sentiments").text
    assert not browser.scrolls_sideways() and browser.errors() == []


def test_a_dropped_file_is_scored_downloaded_and_reported(browser, url, tmp_path):
    browser.open(url, 360)
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(tmp_path)})
    browser.execute_script(DROP, f"{MARKUP}.csv", f'id;{MARKUP}\n=1+1;"{SARCASM} {MARKUP} /s"\n0042;{PLAIN}\n')
    assert browser.shown("#file-name").text == f"{MARKUP}.csv"
    Select(browser.find("[name=text_column]")).select_by_visible_text(MARKUP)
    browser.find("#score").send_keys(Keys.ENTER)
    browser.shown("#report")
    assert browser.shown("#status").text == "Done: 2 rows, 1 flagged."
    browser.find("#download").send_keys(Keys.ENTER)
    for _ in range(600):
        if saved := list(tmp_path.glob("*-scored.csv")):
            break
        time.sleep(0.05)
    rows = csv.DictReader(saved[0].read_text("utf-8").splitlines())
    assert [(row["id"], row["sarcasm_flag"]) for row in rows] == [("'=1+1", "true"), ("0042", "false")]
    assert not browser.find_elements("css selector", "img") and not browser.scrolls_sideways()

    page = browser.current_window_handle
    browser.find("#report").send_keys(Keys.ENTER)
    browser.switch_to.window(next(handle for handle in browser.window_handles if handle != page))
    assert browser.shown("h1").text == f"Sarcasm in {MARKUP}.csv" and MARKUP in browser.find("blockquote").text
    assert browser.find(".tiles").value_of_css_property("display") == "grid"
    assert browser.errors() == []
    browser.close()
    browser.switch_to.window(page)


def test_a_file_in_another_encoding_can_be_put_right(browser, url, tmp_path):
    (tmp_path / "mine.csv").write_bytes(b"review\nThe caf\xe9 was shut\n")
    browser.open(url)
    browser.find("#file").send_keys(str(tmp_path / "mine.csv"))
    assert "mine.csv is not UTF-8" in browser.shown("#file-error").text
    browser.find("summary").send_keys(Keys.ENTER)
    browser.find("#encoding").send_keys("windows-1252", Keys.TAB)
    assert browser.shown("[name=text_column]").get_property("value") == "review"


def test_the_page_asks_for_the_token(browser):
    with serving("--model", "fast", token="sesame") as server:
        browser.open(server.url)
        browser.shown("#token").send_keys("sesame", Keys.ENTER)
        browser.find("#text").send_keys(PLAIN, Keys.CONTROL, Keys.ENTER)
        assert browser.shown("#verdict").text == "Not sarcastic"
