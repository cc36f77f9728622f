import gzip
import json
from pathlib import Path

import pytest
from sentences import LABELS, TEXTS
from table_files import write

from deadpan import DeadpanError
from deadpan.corpora.mixture import load_mixture
from deadpan.corpora.part_reading import text_hash
from deadpan.corpora.parts import Mixture, Part
from deadpan.models.folder import find_model, read_manifest
from deadpan.recipes.config import read_config
from deadpan.recipes.registry import find_recipe

CONFIGS = Path(__file__).parent.parent / "configs"


def test_no_held_out_or_excluded_text_is_trained_on(tmp_path, labelled_csv):
    write(tmp_path / "test.csv", [["text"], [TEXTS[0].upper().replace(",", " ,")]])
    write(tmp_path / "dev.csv", [["text"], [TEXTS[1] + " #sarcasm"]])
    parts = [Part("a", labelled_csv.name, label="label", holdout=0.3), Part("copy", labelled_csv.name, label="label")]
    data = load_mixture(tmp_path, Mixture(parts, [Part("dev", "dev.csv")], ["test.*"]), seed=0)
    held_out = {text for corpus in data.development for text in corpus.texts}
    assert 10 < len(held_out) < 40
    for corpus in data.train:
        assert set(corpus.texts) == set(TEXTS[2:]) - held_out


def test_the_options_of_a_part(tmp_path):
    (tmp_path / "raw.txt").write_text('a\t1\t"Lovely #sarcasm\tIt is bad.\nb\t0\tOne. Two.\t\nc\t0\tLeft out.\t\n')
    layout = {"format": "tsv", "columns": ["id", "y", "text", "meant"], "literal_quotes": True}
    part = Part("raw", "raw.txt", label="y", rephrase="meant", where={"id": ["a", "b"]}, sentences=True, **layout)
    [corpus] = load_mixture(tmp_path, Mixture([part]), seed=0).train
    assert dict(zip(corpus.texts, corpus.labels, strict=True)) == {'"Lovely': 1, "One.": 0, "Two.": 0, "It is bad.": 0}


def test_an_exclusion_that_matches_nothing_is_refused(tmp_path, labelled_csv):
    with pytest.raises(DeadpanError, match="board"):
        load_mixture(tmp_path, Mixture([Part("a", labelled_csv.name)], exclude=["board/*.csv"]), seed=0)


def test_training_from_a_configuration(run, tmp_path, labelled_csv):
    write(tmp_path / "ordinary.csv", [["text"], *([f"Oh great, item {number} came."] for number in range(20))])
    Path("config.toml").write_text(
        'recipe = "fast"\nmixture = "mix.toml"\n[settings]\nbits = 12\nbase_rate = 0.1\nmax_false_alarms = 0.01'
    )
    Path("mix.toml").write_text(
        '[[train]]\nname = "<b>"\nfile = "labelled.csv"\nlabel = "label"\nholdout = 0.25\n'
        '[[development]]\nname = "ordinary"\nfile = "ordinary.csv"'
    )
    assert run("train", ".", "--config", "config.toml", "-o", "model").code == 0
    manifest = json.loads(Path("model/deadpan.json").read_text())
    assert manifest["data"][0]["rows"] + manifest["development"]["labelled"]["<b>"]["rows"] == len(LABELS)
    assert manifest["development"]["ordinary"]["ordinary"]["flagged"] == 0
    assert manifest["calibration"]["base_rate"] == 0.1
    assert "<b>" not in Path("model/README.md").read_text("utf-8")


@pytest.mark.parametrize("name", ["fast", "default", "best", "open"])
def test_shipped_models_match_their_configurations(name):
    config, mixture = read_config(CONFIGS / f"{name}.toml")
    manifest = json.loads((find_model(name) / "deadpan.json").read_text("utf-8"))
    assert find_recipe(manifest["recipe"], manifest["settings"]) == find_recipe(config.recipe, config.settings)
    unread = {
        name for stage in config.settings.get("stages", []) for name, weight in stage["weights"].items() if not weight
    }
    read = [part.name for part in mixture.train if part.name not in unread]
    assert [corpus["name"] for corpus in manifest["data"][: len(read)]] == read  # its ancestors' corpora follow


def marked(corpus):
    return {
        text: (own.share, [text[start:end] for start, end in own.spans])
        for text, own in zip(corpus.texts, corpus.annotations, strict=True)
    }


def test_labels_and_sentences_kept_by_hash_reach_their_texts(tmp_path):
    texts = ["@shop  It broke &amp; leaked. How lovely.", "It came late. I want a refund.", "Nobody read this."]
    (tmp_path / "corpora").mkdir()
    with gzip.open(tmp_path / "corpora" / "public.csv.gz", "wt") as file:
        file.write("text,share\n" + "".join(f"{text},0\n" for text in texts))
    write(tmp_path / "labels.csv", [["key", "share", "spans"], [text_hash(texts[0]), 1, "30-41"]])
    added = [[text_hash(texts[1]), 13, sentence, label] for sentence, label in [("Superb.", 1), ("Awful.", 0)]]
    write(tmp_path / "added.csv", [["key", "position", "sentence", "label"], *added])
    parts = [
        Part("relabelled", "public.csv", hashed_labels="labels.csv", only_hashed=True),
        Part("read twice", "public.csv.gz", share="share", hashed_labels="labels.csv"),
        Part("added", "public.csv", added_sentences="add*.csv"),
    ]
    once, twice, added = load_mixture(tmp_path / "corpora", Mixture(parts).located_in(tmp_path), seed=0).train
    assert marked(once) == {"It broke & leaked. How lovely.": (1, ["How lovely."])}
    assert [own.share for own in twice.annotations] == [0.5, 0, 0]
    assert marked(added) == {
        "It came late. Superb. I want a refund.": (1, ["Superb."]),
        "It came late. Awful. I want a refund.": (0, []),
    }


@pytest.fixture
def reviews(tmp_path):
    rows = [[f"Thanks for gift number {n}.", 0, 5] for n in range(30)]
    rows += [[f"No refund for fault number {n}.", 0, 1] for n in range(30)]
    rows += [[f"Lovely, delay number {n}", 1, 3] for n in range(30)]
    write(tmp_path / "reviews.csv", [["text", "label", "stars"], *rows])
    return {"label": "label", "sentiment": "stars", "sentiment_range": (1, 5), "sarcastic_sentiment": -1.0}


def test_both_classes_are_padded_alike_and_praise_only_with_praise(tmp_path, reviews):
    mixture = Mixture([Part("a", "reviews.csv", padded=1.0, **reviews)], padding=["a"])
    [corpus] = load_mixture(tmp_path, mixture, seed=0).train
    assert corpus.labels[90:].tolist() == corpus.labels[:90].tolist()
    for original, text, own in zip(corpus.texts, corpus.texts[90:], corpus.annotations[90:], strict=False):
        assert original in text and text.count("number") > 1 and ("Thanks" in text) != ("refund" in text)
        assert [text[start:end] for start, end in own.spans] == [original] * int(own.share)
        assert own.sentiment == (1 if "Thanks" in text else -1)


def test_texts_that_a_caller_keeps_out_are_not_trained_on(tmp_path, reviews):
    mixture = Mixture([Part("a", "reviews.csv", sarcastic_copies=2, **reviews)])
    [corpus] = load_mixture(tmp_path, mixture, 0, kept_out=["thanks for gift number 3"]).train
    assert "Thanks for gift number 3." not in corpus.texts
    assert (len(corpus), corpus.labels.sum()) == (119, 60)


def test_open_rests_on_nothing_but_corpora_that_allow_commercial_use():
    allowed = {"isarcasm/train.En.csv", "unlabelled/comments.csv.gz", "comments/train.csv.gz", "more/cebab.csv.gz"}
    allowed |= {"unlabelled/support.csv.gz", "sentiment/ratings.csv.gz", "dev/ordinary.csv"}
    _, mixture = read_config(CONFIGS / "open.toml")
    assert {part.file for part in (*mixture.train, *mixture.development) if not part.own} <= allowed
    manifest = read_manifest(find_model("open"))
    assert manifest.settings["model"].startswith("build/open-") and manifest.settings["teacher"] is None
    assert manifest.architecture.encoder.name == "sentence-transformers/all-MiniLM-L6-v2"
    # A manifest lists the corpora of all its model's ancestors too.
    assert {(own.name, own.credit) for own in manifest.data} == {(own.name, own.credit) for own in mixture.train}
    assert all("; MIT" in own.credit or "; CC BY 4.0" in own.credit for own in manifest.data)
    calibrated_on = {*manifest.development.labelled, *manifest.development.ordinary}
    assert calibrated_on <= {part.name for part in (*mixture.train, *mixture.development)}
