import json
from pathlib import Path

import pytest
from sentences import LABELS, TEXTS
from table_files import write

from deadpan import DeadpanError
from deadpan.corpora.mixture import Mixture, Part, load_mixture
from deadpan.models.folder import find_model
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


@pytest.mark.parametrize("name", ["fast", "default", "best"])
def test_shipped_models_match_their_configurations(name):
    config, mixture = read_config(CONFIGS / f"{name}.toml")
    manifest = json.loads((find_model(name) / "deadpan.json").read_text("utf-8"))
    manifest["settings"].pop("model", None)  # stages run apart end as stages run together
    assert find_recipe(manifest["recipe"], manifest["settings"]) == find_recipe(config.recipe, config.settings)
    names = dict.fromkeys(corpus["name"] for corpus in manifest["data"])  # a teacher's corpora follow a model's own
    unlabelled = mixture.unlabelled if config.settings.get("teacher") else []
    assert list(names) == [part.name for part in [*mixture.train, *unlabelled]]
