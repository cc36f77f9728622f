"""What a report says of files whose scores are given, so that no test here depends on a model's weights."""

import runpy
from pathlib import Path

import pytest
from exports import FLAGGED, figures, with_scores, words
from sentences import FOREIGN, PLAIN
from table_files import read, write

from deadpan.insight.customers import reads_like_customers

NEGATIVE = {"literal_sentiment": -0.5, "intended_sentiment": -0.5}
PRACTICE = runpy.run_path(str(Path(__file__).parents[1] / "examples" / "make_export.py"))["make_reviews"]()


def test_the_sentiment_gap_is_split_into_sarcasm_and_other_misreading(run):
    misread = {"literal_sentiment": 0, "intended_sentiment": -0.7}
    gap = figures(run, with_scores([{}] * 50 + [NEGATIVE] * 20 + [FLAGGED] * 10 + [misread] * 20))["sentiment"]
    shares = {
        name: list(gap[name].values()) for name in ("literal", "intended", "from_sarcasm", "from_other_misreading")
    }
    assert shares == {
        "literal": [0.2, 0.2, 0.6],
        "intended": [0.5, 0, 0.5],
        "from_sarcasm": [0.1, 0, -0.1],
        "from_other_misreading": [0.2, -0.2, 0],
    }
    assert "Sarcasm accounts for +10.0 points of the difference, and other misreading for +20.0." in words()


def test_a_users_sentiment_column_may_hold_words(run, tmp_path):
    write(
        tmp_path / "in.csv", [["text", "tone"], *([PLAIN, tone] for tone in ["Positive", "neutral", "NEG", "neg", ""])]
    )
    run("predict", "in.csv", "-o", "early.csv", "--sentiment-column", "tone")
    run("predict", "in.csv", "-o", "late.csv")
    early, late = figures(run, "early.csv"), figures(run, "late.csv", "--sentiment-column", "tone")
    assert early["sentiment"] == late["sentiment"]
    assert early["sentiment"]["literal"] == {"negative": 0.5, "neutral": 0.25, "positive": 0.25}


def test_follow_up_lists_hidden_complaints_surest_first_and_spares_high_ratings(run):
    rows = [
        {"id": "praise", "stars": 5},
        {"id": "plain complaint", "stars": 1, **NEGATIVE},
        {"id": "sarcastic", "stars": 1, **FLAGGED},
        {"id": "jest", "stars": 5, **FLAGGED, "text": "Oh great, now I have to like printers."},
        {"id": "=neutral()", "stars": "", "literal_sentiment": 0, "intended_sentiment": -0.9},
    ]
    found = figures(run, with_scores(rows), "--rating-column", "stars", "--follow-up", "calls.csv")
    header, *written = read(Path("calls.csv"))
    assert header == read(Path("scored.csv"))[0]
    assert [row[header.index("id")] for row in written] == ["'=neutral()", "sarcastic"]
    assert found["follow_up"]["rows"] == 2 and found["sentiment"]["intended"]["positive"] == 0.4
    section = words().split("Complaints that read")[1].split("Praise that came")[0]
    assert "printers" not in section and "rating of 4 or more: 1 row" in section


def test_a_large_file_without_sentiment_columns_is_sampled_and_says_so(run, tmp_path, monkeypatch):
    monkeypatch.setattr("deadpan.reports.survey.SAMPLE_ROWS", 40)
    write(tmp_path / "in.csv", [["text"], *([review.text] for review in PRACTICE[:120])])
    run("predict", "in.csv", "-o", "scored.csv", "--model", "fast")
    sampled = figures(run, "scored.csv")
    assert sampled["sentiment"]["rows"] == 40 and not sampled["follow_up"]["exact"] and "a random 40 rows" in words()
    assert figures(run, "scored.csv", "--follow-up", "calls.csv")["sentiment"]["rows"] == 120


def test_topics_match_those_of_the_practice_export(run):
    rows = [
        {"text": review.text, "shop": review.product, **(FLAGGED if review.sarcastic else {})} for review in PRACTICE
    ]
    found = figures(run, with_scores(rows), "--by", "shop")
    topics = [topic for topic in found["topics"] if topic["words"]]
    for word in ("battery", "refund", "support", "app", "parcel", "wifi"):
        assert any(word in topic["words"] for topic in topics), word
    assert sum(topic["rows"] for topic in found["topics"]) == found["flagged"]
    assert all(0.02 < topic["share_of_all"] < 0.3 for topic in topics)
    of_one_topic = [{PRACTICE[example["row"] - 2].topic for example in topic["examples"]} for topic in topics]
    assert sum(len(truths) == 1 for truths in of_one_topic) >= 0.7 * len(topics)
    assert "By shop, “printer”" in found["answers"]["Where?"]


def test_customers_text_is_told_from_other_text():
    talk = ["The senator's speech was long and nobody listened to it.", "I think that cats are smarter than dogs."]
    assert reads_like_customers([review.text for review in PRACTICE]) and not reads_like_customers(talk)


def test_a_rise_is_told_with_its_size_and_strays_are_mentioned(run):
    rows = [
        {"day": f"2024-{month:02}-{row % 28 + 1:02}", "stars": 3, **(FLAGGED if row < 4 * month else {})}
        for month in range(1, 13)
        for row in range(200)
    ]
    with_scores([{"day": "1970-01-01", "stars": 55}, *rows])
    arguments = ["scored.csv", "--time-column", "day", "--rating-column", "stars"]
    found = figures(run, *arguments)
    assert found["time"]["trend"]["direction"] == "rising" and len(found["time"]["periods"]) == 12
    assert found["answers"]["Is it rising?"].startswith("Yes. Between 1 Jan 2024 and 28 Dec 2024 it rose from")
    told = run("report", *arguments, "-o", "report.html", "--period", "Quarter").err
    page = words().replace("&#39;", "'")
    assert "by quarter" in page and "Q3 2024" in page and "rated 2 or lower" in page
    assert "'1970-01-01'" in told and "0 to 5: 55." in told and "can't be opened" in told
    assert all(warning in told and warning in page for warning in found["warnings"])


def test_groups_that_stand_out_are_shown_among_500_under_names_that_differ(run):
    def name(number):
        return f"{'Northern region, ' * 12}branch {number}{', by the ring road' * 5}"

    rows = [{"shop": name(shop), **(FLAGGED if row == shop % 25 else {})} for shop in range(499) for row in range(25)]
    rows += [{"shop": "Quayside", **(FLAGGED if row % 2 else {})} for row in range(22)] + [{"shop": "Kiosk"}]
    groups = figures(run, with_scores(rows), "--by", "shop")["groups"]["shop"]
    assert len({group["name"] for group in groups}) == 501 and groups[-1]["estimate"] is None
    assert "By shop, “Quayside”" in words() and "Quayside higher 22 11" in words()


def test_a_small_group_says_too_few_rows(run):
    figures(run, with_scores([{"shop": "Kiosk"}] + [{"shop": "Mall"}] * 60), "--by", "shop")
    assert "Kiosk 1 0 too few rows" in words() and "Of 61 rows, the detector flagged none" in words()


def numbered_rows(count=200):
    return [{"text": f"{PLAIN} {row}", **(FLAGGED if row % 5 == 0 else {})} for row in range(count)]


@pytest.mark.parametrize("marked", [200, 20])
def test_a_sheet_with_only_the_sarcastic_rows_marked_is_refused(run, tmp_path, marked):
    rows = [row | {"label": "yes" * (index % 5 == 0 and index < marked)} for index, row in enumerate(numbered_rows())]
    write(tmp_path / "sheet.csv", [["text", "label"], *([row["text"], row["label"]] for row in rows)])
    with_scores(rows)
    for labels in (["--labels", "sheet.csv"], ["--label-column", "label"]):
        result = run("report", "scored.csv", "-o", "report.html", *labels)
        assert result.code == 2 and "only sarcastic rows are marked" in result.err and 'Put "no"' in result.err


@pytest.mark.parametrize(
    ("labelled", "method", "note"),
    [
        (30, "Wilson interval", "counted alone, with Wilson's interval"),
        (100, "prediction-powered inference", "(prediction-powered inference)"),
        (200, "count of labels", "Every counted row has a label"),
    ],
)
def test_the_method_note_names_the_method_that_was_used(run, labelled, method, note):
    rows = [row | {"label": index % 5 == 0 if index < labelled else ""} for index, row in enumerate(numbered_rows())]
    share = figures(run, with_scores(rows), "--label-column", "label")["share"]
    assert share["method"] == method and share["estimate"] == pytest.approx(0.2) and note in words()
    assert ("prediction-powered" in words()) == (labelled == 100)


def test_a_language_models_labels_are_called_so(run, tmp_path):
    sheet = [[row["text"], "no", "tiny-llm", "sincere"] for row in numbered_rows(40)]
    write(tmp_path / "sheet.csv", [["text", "label", "llm_model", "llm_verdict"], *sheet])
    figures(run, with_scores(numbered_rows()), "--labels", "sheet.csv")
    assert "40 labels are model-labelled, by tiny-llm" in words()


def test_row_numbers_are_those_of_a_spreadsheet(run):
    path = Path(with_scores([{"text": "Two\nlines"}, {}, {"text": "Oh great. A delay.", **FLAGGED}]))
    figures(run, path)
    assert "Row 4 ·" in words()
    path.write_text("Reviews of May\n\n" + path.read_text().replace("Oh great", ",,,,\nOh great"))
    figures(run, path)
    assert "Row 7 ·" in words()


def test_foreign_text_is_left_out_of_a_file_too_large_to_check_whole(run, monkeypatch):
    monkeypatch.setattr("deadpan.reports.survey._ALWAYS_CHECKED_ROWS", 0)
    assert figures(run, with_scores([{}] * 900 + [{"text": FOREIGN[0]}] * 100))["counted"] == 900
    assert figures(run, with_scores([{}, {"text": FOREIGN[0], **FLAGGED}] + [{}] * 998))["flagged"] == 0
