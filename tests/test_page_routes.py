"""What the server does for the web page, without a browser."""

import re
import tempfile
import time
from pathlib import Path, PureWindowsPath

import httpx
import pytest
from sentences import FOREIGN, PLAIN, SARCASM
from servers import serving_in_thread
from table_files import write

import deadpan
from deadpan.errors import DeadpanError
from deadpan.insight import verdict
from deadpan.server.page import problems, scoring, uploads

PAGE = (Path(deadpan.__file__).parent / "server" / "static" / "index.html").read_text("utf-8")


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(uploads, "SWEEP_SECONDS", 0.02)
    with serving_in_thread() as server, httpx.Client(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


def upload(client, name, content, **options):
    headers = {"content-type": "application/octet-stream"}
    return client.post("/page/files", params={"name": name, **options}, content=content, headers=headers)


def until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("It didn't happen.")


def score(client, key, **choices):
    client.post(f"/page/files/{key}", json=choices).raise_for_status()
    until(lambda: client.get(f"/page/files/{key}").json()["stage"] in ("done", "failed"))
    return client.get(f"/page/files/{key}").json()


def test_each_row_is_listed_with_its_own_score(client, tmp_path):
    texts = [f"@shop {SARCASM if number % 3 else PLAIN} {number}" for number in range(300)]
    texts[7] = None
    expected = [prediction.probability for prediction in deadpan.load("fast").predict(texts)]
    for name in ("a.csv", "a.xlsx", "a.parquet", "a.jsonl.gz"):
        write(tmp_path / name, [["id", "text"], *enumerate(texts)])
        key = upload(client, name, (tmp_path / name).read_bytes()).json()["key"]
        assert score(client, key)["scored"] == 299
        for start in (0, 280):
            found = client.post(f"/page/files/{key}/rows", json={"order": "file", "start": start, "column": 0}).json()
            listed = [(row["cell"], row["text"], row["probability"]) for row in found["rows"]]
            assert listed == [(str(row), texts[row] or "", expected[row]) for row in range(start, start + 20)]


def test_options_given_with_the_file_and_the_job_serve_the_report(client):
    answer = upload(client, "a.csv", f"text,shop\n{PLAIN},Café\n".encode("cp1252"), encoding="cp1252").json()
    assert score(client, answer["key"], text_column="text", by="shop")["stage"] == "done"
    path = f"/page/files/{answer['key']}/report"
    assert "Café" in client.get(path).text and "Café" not in client.post(path, json={}).text


def test_the_report_reads_escaped_texts_as_they_were_scored_and_shows_no_path(client):
    texts = [f"@shop {SARCASM} {number} /s" for number in range(50)]
    key = upload(client, "a.txt", "\n".join(texts).encode()).json()["key"]
    score(client, key)
    assert "'@shop" in client.get(f"/page/files/{key}/result").text
    report = client.post(f"/page/files/{key}/report", json={"labels": [None, *[True, False] * 20]}).text
    assert "@shop" in report and "&#39;@shop" not in report and "score differently" not in report
    assert "deadpan-" not in report


def test_done_tells_of_short_rows_by_the_users_name_for_the_file(client):
    key = upload(client, "mine.csv", f"text,id\n{PLAIN},1\n{PLAIN}\n{PLAIN},3\n".encode()).json()["key"]
    [warning] = score(client, key)["warnings"]
    assert "first at line 3 of mine.csv." in warning


def test_a_file_with_too_many_rows_is_refused_before_any_is_scored(client, monkeypatch):
    monkeypatch.setattr(scoring, "MAX_ROWS", 2)
    monkeypatch.setattr(deadpan.Detector, "predict", None)
    assert "too large" in score(client, upload(client, "a.txt", b"a\nb\nc").json()["key"])["error"]


def test_a_closed_page_frees_its_place_and_then_its_file(client, tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_FILES", 1)
    first = upload(client, "a.txt", b"Fine.").json()["key"]
    client.post(f"/page/files/{first}/release")
    client.get(f"/page/files/{first}")  # it was only reloaded
    assert upload(client, "a.txt", b"Fine.").status_code == 503
    client.post(f"/page/files/{first}/release")
    second = upload(client, "a.txt", b"Fine.").json()["key"]
    assert client.get(f"/page/files/{first}").status_code == 404 and score(client, second)["stage"] == "done"
    monkeypatch.setattr(uploads, "RELOAD_SECONDS", 0)
    client.post(f"/page/files/{second}/release")
    until(lambda: not list(tmp_path.glob("deadpan-*")))


@pytest.mark.parametrize(
    ("message", "option", "expected"),
    [
        ("{}/input.csv is bad. Give --sheet. It has: 'a. --b'.", "sheet", "a.csv is bad. It has: 'a. --b'. Choose the"),
        ("There is no column 'x' for --text-column.", None, "There is no column 'x' for the text column. Choose the"),
        ("It isn't whole. Give --unknown, or -o. Don't worry.", "unknown", "It isn't whole. Don't worry."),
    ],
)
def test_an_error_names_no_flag_or_path(message, option, expected):
    folder = Path("/tmp/deadpan-x")
    problem = problems.describe_problem(DeadpanError(message.format(folder), option), folder, "a.csv")
    assert problem["detail"].startswith(expected)


def test_an_error_hides_a_quoted_windows_path():
    folder = PureWindowsPath("C:/Temp/deadpan-x")
    error = DeadpanError(f"{str(folder / 'input.csv')!r} is empty.")
    assert problems.describe_problem(error, folder, "a.csv")["detail"] == "'a.csv' is empty."


def test_every_remedy_names_a_control_of_the_page():
    for option, remedy in problems._REMEDIES.items():
        assert f'name="{option}"' in PAGE or option == "no_header"
        assert all(f">{label}" in PAGE or f"> {label}" in PAGE for label in re.findall("“(.*?)”", remedy))


@pytest.mark.parametrize(
    ("probability", "threshold", "headline", "words"),
    [
        (0.26, 0.2, "Possibly sarcastic", "at 26%. Texts are flagged from a cut-off of 20%, so this one is flagged."),
        (0.1996, 0.2, "Not sarcastic", "at 19.96%. Texts are flagged from a cut-off of 20%, so this one isn't"),
        (0.999, 0.07, "Sarcastic", "at over 99%. Texts are flagged from a cut-off of 7%"),
        (0.001, 0.3, "Not sarcastic", "at under 1%."),
    ],
)
def test_a_verdict_is_put_in_words(probability, threshold, headline, words):
    assert verdict.headline(probability, probability >= threshold) == headline
    assert words in verdict.meaning(probability, threshold)


def test_check_gives_no_key_words_for_a_sincere_text_and_warns_of_another_language(run):
    sincere = run("check", SARCASM, "--explain", "--threshold", 1, "--model", "fast")
    assert "isn't flagged" in sincere.out and "not enough for a flag" in sincere.out and "Key words" not in sincere.out
    assert "English" not in sincere.err and "English" in run("check", FOREIGN[0], "--json", "--model", "fast").err


def test_check_lists_sentences_with_the_most_sarcastic_first(run):
    text = f"{PLAIN} {SARCASM}"
    [expected] = deadpan.load("fast").predict([text], explain=True)
    lines = run("check", text, "--explain", "--model", "fast").out.split("highest first:\n")[1].splitlines()
    assert len(lines) == len(expected.sentences) == 3 and lines[0].endswith(f"%  {expected.passage}")
    assert "by sentence" not in run("check", PLAIN, "--explain", "--model", "fast").out
