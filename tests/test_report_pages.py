"""What every page does: it prints whole, fits a phone, has a dark theme and repeats the terminal's warnings."""

import re
from pathlib import Path

import pytest
from exports import export, words
from sentences import LABELS, TEXTS
from table_files import write

A4_WIDTH = 703  # in CSS pixels, between the margins

HIDDEN_SIDEWAYS = """
    return [...document.querySelectorAll('.scroll')].filter((box) => box.scrollWidth > box.clientWidth).length
"""
CUT_OFF = """
    const boxes = [...document.querySelectorAll('.scroll')];
    const cells = [...document.querySelectorAll('td, th, figure')];
    return boxes.filter((box) => box.scrollHeight > box.clientHeight + 1).length
        + cells.filter((cell) => !cell.checkVisibility() || cell.getBoundingClientRect().right > innerWidth).length
"""


def emulate(browser, media="", scheme="light"):
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": media, "features": features})


def brightness(browser, name):
    return sum(map(int, re.findall(r"\d+", browser.find("body").value_of_css_property(name))[:3])) / 3


@pytest.fixture
def mislabelled(tmp_path):
    rows = [[text, label ^ (row % 9 == 0)] for row, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True))]
    return write(tmp_path / "labelled.csv", [["text", "label"], ["No label here", ""], *rows])


def test_every_page_prints_whole_fits_a_phone_and_has_a_dark_theme(run, tmp_path, browser, mislabelled):
    run("predict", export(tmp_path / "in.csv", 120), "-o", "scored.csv", "--model", "fast", "--sentiment")
    columns = ["--by", "region", "--time-column", "date", "--period", "day", "--rating-column", "stars"]
    run("report", "scored.csv", "-o", "report.html", *columns)
    run("evaluate", mislabelled, "--model", "fast", "--report", "errors.html")
    run("audit", mislabelled, "--report", "corpus.html")
    run("bench", "--recipe", "fast", "--model", "fast", "--corpus", mislabelled, "-o", "bench")
    try:
        for page in ("report.html", "errors.html", "corpus.html", "bench/report.html"):
            emulate(browser, scheme="dark")
            browser.open((tmp_path / page).as_uri(), 360)
            assert not browser.scrolls_sideways() and browser.errors() == [], page
            assert page != "report.html" or browser.execute_script(HIDDEN_SIDEWAYS) == 0
            assert brightness(browser, "background-color") < 50 and brightness(browser, "color") > 200
            emulate(browser, "print", "dark")
            browser.open((tmp_path / page).as_uri(), A4_WIDTH)
            assert browser.execute_script(CUT_OFF) == 0 and brightness(browser, "color") < 50, page
    finally:
        emulate(browser)


def test_the_error_page_has_a_table_of_thresholds_and_the_terminals_warnings(run, mislabelled):
    result = run("evaluate", mislabelled, "--model", "fast", "--report", "errors.html", "--min-precision", 0.8)
    page = words("errors.html").replace("&#39;", "'")
    assert "Skipped 1 row" in result.err and all(line in page for line in result.err.splitlines()[:-1])
    assert "precision 0.8" in page and "in use" in page and 'class="point chosen"' in Path("errors.html").read_text()

    best_row = r"([\d.]+) (?:in use )?(?:precision 0.8 )?best F1 (\d+) \S+% \S+% ([\d.]+)"
    threshold, flagged, f1 = re.search(best_row, page).groups()
    again = run("evaluate", mislabelled, "--model", "fast", "--threshold", threshold).out
    assert float(re.search(r"F1 \(sarcastic\) +(\S+)", again)[1]) == pytest.approx(float(f1), abs=0.006)
    assert sum(map(int, re.findall(r"arcastic +(\d+) +\d+\n", again + "\n"))) == int(flagged)


def test_the_error_page_numbers_rows_as_a_spreadsheet_does(run, tmp_path):
    write(tmp_path / "in.csv", [["text", "label"], [TEXTS[0], 0], ["", ""], [TEXTS[-1], 1]])
    run("evaluate", "in.csv", "--model", "fast", "--report", "errors.html", "--threshold", 1)
    assert f"{TEXTS[-1]} Row 4 ·" in words("errors.html")
