"""Take the picture of the report again: PYTHONPATH=tests python docs/images/report_picture.py"""

import base64
import csv
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from browser import Browser

IMAGES = Path(__file__).resolve().parent
EXPORT_SCRIPT = IMAGES.parents[1] / "examples" / "make_export.py"
COLUMNS = ["--by", "product", "--time-column", "date", "--rating-column", "stars"]
LABELS = 200
WIDTH = 900

with tempfile.TemporaryDirectory() as folder:
    # The export's rows are in random order, so its first ones are a random sample.
    sample = runpy.run_path(str(EXPORT_SCRIPT))["make_reviews"]()[:LABELS]
    with Path(folder, "sample.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *((review.text, review.sarcastic) for review in sample)])
    for arguments in (
        [EXPORT_SCRIPT],
        ["-m", "deadpan", "predict", "export.csv", "-o", "scored.csv", "--sentiment"],
        ["-m", "deadpan", "report", "scored.csv", "-o", "report.html", "--labels", "sample.csv", *COLUMNS],
    ):
        subprocess.run([sys.executable, *arguments], cwd=folder, check=True)

    with Browser(shutil.which("chromium"), shutil.which("chromedriver")) as browser:
        browser.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        browser.open(Path(folder, "report.html").as_uri(), WIDTH)
        clip = {"x": 0, "y": 0, "width": WIDTH, "height": browser.find(".topic + .topic").rect["y"] - 10, "scale": 1}
        picture = browser.execute_cdp_cmd("Page.captureScreenshot", {"clip": clip, "captureBeyondViewport": True})
        (IMAGES / "report.png").write_bytes(base64.b64decode(picture["data"]))
