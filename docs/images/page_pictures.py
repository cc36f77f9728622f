"""Take the pictures of the web page again: PYTHONPATH=tests python docs/images/page_pictures.py"""

import base64
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from browser import Browser
from selenium.webdriver import Keys
from selenium.webdriver.support.wait import WebDriverWait
from servers import serving

IMAGES = Path(__file__).resolve().parent
REVIEW = "Oh great, another update that deletes my settings. Just what I needed."
WIDTH = 900
MARGIN = 12


def save_picture(browser, name, first, last):
    """Of the page from the top of one element to the bottom of another."""
    top = browser.find(first).rect["y"] - MARGIN
    bottom = browser.find(last).rect["y"] + browser.find(last).rect["height"] + MARGIN
    clip = {"x": 0, "y": top, "width": WIDTH, "height": bottom - top, "scale": 1}
    picture = browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
    (IMAGES / name).write_bytes(base64.b64decode(picture["data"]))


with (
    tempfile.TemporaryDirectory() as folder,
    serving() as server,
    Browser(shutil.which("chromium"), shutil.which("chromedriver")) as browser,
):
    subprocess.run([sys.executable, IMAGES.parents[1] / "examples" / "make_export.py"], cwd=folder, check=True)
    browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
    browser.open(server.url, WIDTH)
    browser.find("#text").send_keys(REVIEW, Keys.CONTROL, Keys.ENTER)
    browser.shown(".headline").click()  # which takes the focus ring off the text
    save_picture(browser, "page.png", "h1", "#text-section")

    browser.find("#file").send_keys(str(Path(folder, "export.csv")))
    browser.shown("#score").click()
    WebDriverWait(browser, 600, 1).until(lambda _: browser.texts("#rows li"))
    browser.find("#start-labelling").click()
    browser.shown("#card")
    browser.choose("by", "product")
    browser.choose("time_column", "date")
    browser.choose("rating_column", "stars")
    browser.find("h1").click()
    save_picture(browser, "page-file.png", "#file-section", "#results")
