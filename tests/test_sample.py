from pathlib import Path

import pytest
from exports import export
from sentences import FOREIGN, TEXTS
from table_files import read, write


def test_a_sheet_holds_rows_of_the_input_and_no_scores(run, tmp_path):
    scored = "scored.csv"
    run("predict", export(tmp_path / "in.csv"), "-o", scored)
    run("sample", scored, "-o", "sheet.csv", "-n", 50, "--context-column", "region")
    header, *rows = read(Path("sheet.csv"))
    assert header == ["source_row", "drawn", "context", "text", "label"] and len({row[0] for row in rows}) == 50
    assert all(text.startswith(f"{int(number) - 1}. ") and not blank for number, _, _, text, blank in rows)
    assert "may hold labels" in run("sample", scored, "-o", "sheet.csv").err
    assert run("sample", scored, "-o", "-").out == run("sample", scored, "-o", "-").out
    assert run("sample", scored, "-o", "-").out != run("sample", scored, "-o", "-", "--seed", 1).out


def test_a_sheet_skips_what_a_report_would_and_escapes_formulas(run, tmp_path):
    result = run("sample", write(tmp_path / "in.csv", [["text"], *zip(["=1+1 is what", "", *FOREIGN])]), "-o", "-")
    assert [row["text"] for row in result.rows] == ["'=1+1 is what"] and "all there are" in result.err


@pytest.mark.parametrize("model", ["default", "fast"])
def test_rows_for_training_are_distinct_and_mostly_score_high(run, tmp_path, model):
    path = write(tmp_path / "in.csv", [["text"], *zip(TEXTS * 3)])
    scores = {row["text"]: float(row["sarcasm_probability"]) for row in run("predict", path, "--model", model).rows}
    ranked = sorted(scores, key=scores.get)
    rows = run("sample", path, "-o", "-", "--for", "training", "-n", 20, "--model", model, "--threshold", 0.999).rows
    assert len({row["text"] for row in rows}) == 20 and sum(row["text"] in ranked[-40:] for row in rows) >= 16
    assert sum(float(row["weight"]) for row in rows) == pytest.approx(240, rel=0.35)
