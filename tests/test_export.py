import pickle
import shutil
from pathlib import Path

import pytest
import torch
from huggingface_hub.utils import are_progress_bars_disabled
from sentences import LABELS, TEXTS

import deadpan
from deadpan import DeadpanError
from deadpan.features.onednn import for_inference
from deadpan.features.papers.embeddings import tokenised
from deadpan.features.pretrained import Pretrained, load_encoder

SAMPLE = [*TEXTS[::9], "A literal [SEP], </s> and 😀."]
CONTEXTS = [None, "The order was late."] * 5


def probabilities(detector):
    return [prediction.probability for prediction in detector.predict(SAMPLE, CONTEXTS)]


@pytest.mark.parametrize(
    ("recipe", "kind"),
    [
        ("best", "roberta"),
        ("best", "bert"),
        ("bert", "bert"),
        ("frozen-head", "roberta"),
        ("hysard", "roberta"),
        ("fuzzy", "bert"),
    ],
)
def test_an_exported_folder_needs_no_public_encoder(run, paper_settings, tiny_encoder, tiny_roberta, recipe, kind):
    encoder = shutil.copytree({"bert": tiny_encoder, "roberta": tiny_roberta}[kind], "encoder")
    settings = paper_settings.get(recipe, {"stages": [{"rows": 40}]}) | {"encoder": encoder}
    settings |= {"context": True, "epochs": 1} if recipe == "bert" else {}
    detector = deadpan.train(TEXTS, LABELS, recipe, settings=settings)
    expected = pytest.approx(probabilities(detector), abs=1e-5)
    detector.save("model")
    assert run("export", "model", "-o", "whole").code == 0
    shutil.rmtree(encoder)
    with pytest.raises(DeadpanError, match="deadpan export"):
        probabilities(deadpan.load("model"))

    assert probabilities(pickle.loads(pickle.dumps(deadpan.load("whole")))) == expected
    deadpan.load("whole").save("saved")
    assert run("export", "saved", "-o", "whole").code == 0
    assert probabilities(deadpan.load("whole")) == expected
    Path("whole/encoder-tokenizer.json").unlink()
    with pytest.raises(DeadpanError, match=r"incomplete.*encoder-tokenizer\.json"):
        deadpan.load("whole")


def test_a_shipped_model_is_exported_with_the_given_settings(run):
    result = run("export", "fast", "-o", "copy", "--threshold", 0.4, "--base-rate", 0.02)
    assert result.code == 0 and "Wrote copy" in result.err
    assert deadpan.load("copy").predict(TEXTS) == deadpan.load("fast", 0.4, 0.02).predict(TEXTS)


def test_exporting_replaces_nothing_but_a_model(run, labelled_csv):
    for arguments, message in [(["fast", "-o", "."], "would lose"), (["nope", "-o", "copy"], "no model 'nope'")]:
        result = run("export", *arguments)
        assert result.code == 2 and message in result.err
    assert list(Path().iterdir()) == [Path(labelled_csv.name)]


def test_loading_an_encoder_is_silent_but_leaves_downloads_their_progress(tiny_encoder, capfd):
    before = are_progress_bars_disabled()
    capfd.readouterr()
    Pretrained(tiny_encoder, None).load()
    assert capfd.readouterr().err == "" and are_progress_bars_disabled() == before


def test_an_encoder_made_ready_for_inference_gives_the_same_states(tiny_roberta):
    model, tokenizer = load_encoder(Pretrained(tiny_roberta, None))
    inputs = tokenised(model, tokenizer, SAMPLE, 64)
    with torch.no_grad():
        expected = model(**inputs).last_hidden_state
        torch.testing.assert_close(for_inference(model)(**inputs).last_hidden_state, expected, atol=1e-4, rtol=0)
