import gzip
import hashlib
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from sentences import LABELS, TEXTS
from table_files import write

from deadpan.corpora.catalogue import CORPORA, Download, Public
from deadpan.corpora.files import read_labelled
from deadpan.tables.table import ReadOptions

ONE, OTHER = '"Great" day, not', "It is fine"
LAYOUTS = {
    "train.En.csv": f',tweet,sarcastic,rephrase,sarcasm,irony\n0,"""Great"" day, not",1,Bad day,0,1\n1,{OTHER},0,,,\n',
    "Train_v1.txt": f"TrainSen\t1\t{ONE}\nTrainSen\t0\t{OTHER}\n",
    "test-balanced.csv": "".join(
        f"{n}\t{t}\tme\tnews\t2\t-1\t-1\t2016-10\t1476662400\tP\n" for n, t in [(1, ONE), (0, OTHER)]
    ),
    "train-balanced.csv": "a1 b2|c3 d4|1 0\n",
    "twitter.jsonl": "".join(
        json.dumps({"label": label, "response": text, "context": ["First", "P"]}) + "\n"
        for label, text in [("SARCASM", ONE), ("NOT_SARCASM", OTHER)]
    ),
    "Headlines.json": "".join(
        json.dumps({"article_link": "x", "headline": text, "is_sarcastic": n}) + "\n"
        for n, text in [(1, ONE), (0, OTHER)]
    ),
}


@pytest.mark.parametrize("ending", ["", ".gz"])
@pytest.mark.parametrize("name", LAYOUTS)
def test_native_layouts_load_with_no_flags(tmp_path, name, ending):
    (path := tmp_path / (name + ending)).write_bytes((gzip.compress if ending else bytes)(LAYOUTS[name].encode()))
    comments = {"a1": "Title", "b2": "P", "c3": ONE, "d4": OTHER}
    (tmp_path / "comments.json").write_text(
        json.dumps({key: {"text": text, "ups": 1} for key, text in comments.items()})
    )
    context = "parent_comment" if "balanced" in name else "context" if "twitter" in name else None
    corpus = read_labelled(str(path), ReadOptions(), context, None).corpus("")
    assert (corpus.texts, corpus.labels.tolist()) == ([ONE, OTHER], [True, False])
    assert corpus.contexts == ["P" if context else ""] * 2


def test_native_sarc_needs_its_comments(run):
    Path("train-balanced.csv").write_text(LAYOUTS["train-balanced.csv"])
    assert "comments.json. Put that file there" in run("audit", "train-balanced.csv").err
    Path("comments.json").write_text("{}")
    assert "Line 1 of" in run("audit", "train-balanced.csv").err


@pytest.fixture
def published(tmp_path, monkeypatch):
    """The corpus "mine", on a local server. Gives its one file there."""
    (file := tmp_path / "site.csv").write_bytes(content := b"text,label\nFine,0\n")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        url = f"http://127.0.0.1:{server.server_port}/site.csv"
        download = Download(url, hashlib.sha256(content).hexdigest(), len(content))
        monkeypatch.setitem(CORPORA, "mine", Public("Us", "mine/a.csv", None, downloads={"mine/a.csv": download}))
        monkeypatch.setenv("no_proxy", "*")
        yield file
        server.shutdown()


def test_a_download_is_checked_and_kept(run, published):
    assert "Fetched" in run("data", "mine").err and Path("corpora/mine/a.csv").read_bytes() == published.read_bytes()
    published.unlink()
    assert "Checked" in run("data", "mine").err and "present" in run("data").out.splitlines()[-1]
    Path("corpora/mine/a.csv").write_text("my edits")
    assert "differs" in run("data", "mine").err and Path("corpora/mine/a.csv").read_text() == "my edits"


def test_a_mixtures_files_are_fetched_or_traced(run, published):
    parts = "".join(f'[[train]]\nname = "{file}"\nfile = "{file}"\n' for file in ("mine/a.csv.gz", "shop/b.csv"))
    Path("mix.toml").write_text(f'{parts}[origins]\n"shop/*" = "Ask the shop"')
    _, fetched, traced = run("data", "--mixture", "mix.toml").out.splitlines()
    assert "to be fetched" in fetched and "by hand" in traced and "Ask the shop" in traced
    assert Path("corpora/mine/a.csv").read_bytes() == published.read_bytes()
    assert "present" in run("data", "--mixture", "mix.toml").out


@pytest.mark.parametrize(("content", "message"), [(b"text,label\nFine,1\n", "checksum"), (None, "404")])
def test_a_bad_download_leaves_nothing(run, published, content, message):
    published.write_bytes(content) if content else published.unlink()
    result = run("data", "mine")
    assert result.code == 2 and message in result.err and not Path("corpora").exists()


def test_a_corpus_behind_an_account_says_how_to_get_it(run):
    assert "Kaggle account" in run("data", "headlines").err and "no corpus 'nope'" in run("data", "nope").err


@pytest.fixture
def leaky(tmp_path):
    rows = [["text", "label", "link", "day", "serial"]]
    for row in range(400):
        label = row % 2
        text = f"Note {row}" + " #sarcasm" * label + " #jokes" * (row % 6 == 1)
        rows.append(
            [text, label, f"https://{['newsdesk', 'spoofsite'][label]}.example/{row}", row % 7, row + 999 * label]
        )
    return write(tmp_path / "in.csv", [*rows, ["note 0!", 1, "", 0, 0], ["Note 2", 0, "", 0, 0], ["", 1, "", 0, 0]])


def test_an_audit_finds_what_was_planted(run, tmp_path, leaky):
    other = write(tmp_path / "test.csv", [["text", "label"], ["NOTE 4", 0], ["New", 1]])
    found = json.loads(run("audit", leaky, other, "--json").out)
    leaks = [(leak["column"], leak["token"], leak["sarcastic"], leak["removed"]) for leak in found.pop("leaks")]
    assert list(found.values()) == [402, 201, 1, 2, 1, {str(other): 1}]
    assert set(leaks) == {
        (None, "#sarcasm", True, True),
        (None, "#jokes", True, False),
        ("link", "/spoofsite", True, False),
        ("link", "/newsdesk", False, False),
        ("serial", None, True, False),
    }
    assert "Leak: '#jokes' in the text: 100.0% of its 67 rows are sarcastic." in run("audit", leaky).out


@pytest.mark.parametrize(("token", "rows"), [("#sarcasm", 45), ("#sarcasm", 3), ("#jokes", 45)])
def test_a_token_in_few_sarcastic_rows_is_a_leak(run, tmp_path, token, rows):
    table = [[f"Note {row}" + f" {token}" * (row < rows), row < 500] for row in range(1000)]
    found = run("audit", write(tmp_path / "in.csv", [["text", "label"], *table])).out
    assert f"Leak: '{token}' in the text: 100.0% of its {rows} rows are sarcastic" in found


@pytest.mark.parametrize("point", [".", ","])
def test_a_decimal_column_is_read_as_numbers(run, tmp_path, point):
    def decimal(number):
        return f"{number:.2f}".replace(".", point)

    table = [
        [f"Note {row}", row < 200, decimal(row / 200) if row % 50 else "", decimal(row % 7 / 3)] for row in range(400)
    ]
    path = write(tmp_path / "in.csv", [["text", "label", "score", "noise"], *table])
    [leak] = json.loads(run("audit", path, "--json").out)["leaks"]
    assert (leak["column"], leak["token"], leak["sarcastic"], leak["purity"]) == ("score", None, False, 1)


def test_a_clean_file_has_no_leak_and_training_warns_of_one(run, tmp_path, leaky):
    clean = write(
        tmp_path / "clean.csv", [["text", "label"], *([text, row % 9 == 0] for row, text in enumerate(TEXTS * 9))]
    )
    assert "No token or column gives" in run("audit", clean).out
    assert "possible leak of the label: '#sarcasm'" in run("train", leaky, "-o", "model", "--recipe", "fast").err


def test_the_corpus_analysis_and_the_error_analysis(run, tmp_path, browser):
    rows = [
        [f"{text} <b>", label ^ (row % 9 == 0), row, 1, "<b>", "So sad"]
        for row, (text, label) in enumerate(zip(TEXTS, LABELS, strict=True))
    ]
    path = write(tmp_path / "in.csv", [["comment", "label", "ups", "downs", "subreddit", "parent"], *rows])
    run("audit", path, "--report", "corpus.html", "--context-column", "parent")
    run("evaluate", path, "--report", "errors.html", "--by", "subreddit")
    for page, expected in [
        ("corpus.html", ["top subreddits", "Score 78", "polarity difference"]),
        ("errors.html", ["By subreddit", "but missed"]),
    ]:
        browser.open((tmp_path / page).as_uri(), 360)
        assert all(words in browser.find("main").text for words in [*expected, "<b>"])
        assert not browser.scrolls_sideways() and browser.errors() == []
