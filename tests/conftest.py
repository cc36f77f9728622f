import csv
import io
import signal
import sys
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from needs import need
from sentences import LABELS, TEXTS

from deadpan.cli import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out, newline="")))


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["deadpan", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return Result(exit.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def labelled_csv(tmp_path):
    path = tmp_path / "labelled.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "label"), *zip(TEXTS, LABELS, strict=True)])
    return path


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from tiny_encoder import save_tiny_encoder

    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_roberta(tmp_path_factory):
    from tiny_encoder import save_tiny_roberta

    return save_tiny_roberta(tmp_path_factory.mktemp("roberta"))


@pytest.fixture(scope="session")
def browser():
    from browser import Browser

    binary = need("Browser tests need Chromium", "chromium", "chromium-browser", "google-chrome")
    with Browser(binary, need("Browser tests need Chromium's driver", "chromedriver")) as opened:
        yield opened


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("DEADPAN_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def tiny_tagger(monkeypatch):
    from stand_ins import tagger

    monkeypatch.setattr("deadpan.features.papers.tagger.load_tagger", tagger)


@pytest.fixture
def paper_settings(tiny_encoder, tiny_tagger, tmp_path):
    """For each of the papers' recipes, settings with which it learns the made-up sentences in a moment."""
    from stand_ins import paper_settings

    return paper_settings(tiny_encoder, tmp_path)


@pytest.fixture
def chat_server(monkeypatch, tmp_path):
    """A mock language model, with an empty cache of verdicts."""
    from chat_server import ChatServer

    monkeypatch.setenv("DEADPAN_CACHE", str(tmp_path / "cache"))
    with ChatServer() as server:
        yield server
