"""Made-up exports for the report, and a way to read its page."""

import csv
import json
import re
from pathlib import Path

from sentences import PLAIN, SARCASM
from table_files import write

import deadpan
from deadpan.scoring.record import RECORD_SUFFIX, encode_record, record_of

ADDED = {"sarcasm_probability": 0.01, "sarcasm_flag": "false", "literal_sentiment": 0.5, "intended_sentiment": 0.5}
FLAGGED = {"sarcasm_probability": 0.97, "sarcasm_flag": "true", "intended_sentiment": -0.5}


def export(path, rows=400):
    """Every fourth row is sarcastic, and all of those are in the north."""
    table = [["Review", "Region", "Stars", "Date", "truth"]]
    for row in range(rows):
        sarcastic = row % 4 == 0
        text = f"{row}. {SARCASM if sarcastic else PLAIN}"
        table.append(
            [
                text,
                ["North", "south", " north", "SOUTH"][row % 4],
                5 - 4 * sarcastic,
                f"2024-0{row % 3 + 1}-15",
                sarcastic,
            ]
        )
    return write(path, table)


def with_scores(rows, path="scored.csv"):
    """A scored file whose scores are given, from a model that has since been deleted. A row is a dict of cells."""
    rows = [{"text": PLAIN, **ADDED, **row} for row in rows]
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    record = record_of(deadpan.load("fast"), ["text"], None, "", False)
    record.model = "deleted-folder"
    Path(path + RECORD_SUFFIX).write_bytes(encode_record(record))
    return path


def words(path="report.html"):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]*>", " ", Path(path).read_text("utf-8"), flags=re.S).split())


def figures(run, *arguments):
    """Writes report.html, and gives its figures."""
    result = run("report", *arguments, "-o", "report.html", "--json", "figures.json")
    assert result.code == 0, result.err
    return json.loads(Path("figures.json").read_text())
