import json
import pickle
import shutil
from pathlib import Path

import pytest
import torch
from sentences import LABELS, PLAIN, SARCASM, TEXTS
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

import deadpan
from deadpan import DeadpanError
from deadpan.models.runtimes import huggingface

# Deadpan's own pipeline would drop the name and the tag, decode the entity, and cut the long text into passages.
RAW = ["@shop  Oh great &amp; late #sarcasm", PLAIN, " ".join(TEXTS)]


def save_classifier(encoder, folder, classes):
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(encoder, id2label=dict(enumerate(classes)))
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(encoder, model_max_length=64).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def classifier(tiny_encoder, tmp_path_factory):
    return save_classifier(tiny_encoder, tmp_path_factory.mktemp("classifier"), ["irony", "non_irony", "other"])


def own_probabilities(folder, texts, label):
    answers = pipeline("text-classification", str(folder), top_k=None, truncation=True)(texts)
    return pytest.approx([next(c["score"] for c in own if c["label"] == label) for own in answers], abs=2e-6)


def probabilities(detector, texts):
    return [prediction.probability for prediction in detector.predict(texts)]


def test_it_scores_raw_text_as_its_makers_pipeline_does(classifier):
    detector = deadpan.load(f"hf:{classifier}")
    assert probabilities(detector, RAW) == own_probabilities(classifier, RAW, "irony")
    assert probabilities(pickle.loads(pickle.dumps(detector)), RAW) == probabilities(detector, RAW)
    [explained] = detector.predict(["  Oh great.  \n\nLate \ud83d again! "], explain=True, sentiment=True)
    assert explained.sentences and explained.intended_sentiment is not None


def test_it_asks_which_class_is_sarcastic(tiny_encoder, tmp_path):
    folder = save_classifier(tiny_encoder, tmp_path, ["LABEL_0", "LABEL_1"])
    with pytest.raises(DeadpanError, match=r"Which class.*#LABEL_1"):
        deadpan.load(f"hf:{folder}")
    assert probabilities(deadpan.load(f"hf:{folder}#LABEL_0"), RAW) == own_probabilities(folder, RAW, "LABEL_0")


def test_a_name_on_the_hub_is_read_from_the_cache_first(classifier, monkeypatch):
    requests = []
    monkeypatch.setattr(huggingface, "snapshot_download", lambda name, **own: requests.append(own) or classifier)
    assert probabilities(deadpan.load("hf:someone/irony"), RAW) == own_probabilities(classifier, RAW, "irony")
    assert all(request["local_files_only"] and "*.py" not in request["allow_patterns"] for request in requests)


def test_pickles_remote_code_and_incomplete_models_are_refused(classifier, tiny_encoder, tmp_path):
    def refusal(reference):
        with pytest.raises(DeadpanError) as raised:
            deadpan.load(reference)
        return str(raised.value)

    assert "would be random" in refusal(f"hf:{tiny_encoder}#LABEL_1") and "give hf:" in refusal(classifier)
    folder = shutil.copytree(classifier, tmp_path / "model")
    for file in folder.glob("tokenizer*"):
        file.unlink()
    assert "tokenizer" in refusal(f"hf:{folder}")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    assert "its own code" in refusal(f"hf:{folder}") and not (tmp_path / "ran").exists()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    assert "no .safetensors" in refusal(f"hf:{folder}")


def test_it_works_in_the_commands(run, classifier, labelled_csv):
    model = ["--model", f"hf:{classifier}"]
    assert run("check", SARCASM, *model).code == 0
    assert run("predict", labelled_csv, "-o", "scored.csv", *model).code == 0
    report = run("report", "scored.csv", "-o", "report.html", "--by", "label")
    assert "interval 0% to 100%" in report.err and "errors are unknown" in Path("report.html").read_text("utf-8")
    assert len(run("sample", labelled_csv, "-o", "-", "--for", "training", "-n", 5, *model).rows) == 5
    afresh = json.loads(run("evaluate", "scored.csv", "--json", *model).out)
    saved = json.loads(run("evaluate", "scored.csv", "--json", "--scores-column", "sarcasm_probability").out)
    assert afresh["auroc"] == saved["auroc"]
    assert "not be adapted" in run("train", labelled_csv, "-o", "mine", *model).err
    assert "can't be saved" in run("export", model[1], "-o", "copy").err


def test_one_benchmark_compares_it_with_default_and_a_papers_recipe(run, classifier, tiny_tagger, monkeypatch):
    monkeypatch.setattr("deadpan.stats.bootstrap.RESAMPLES", 50)
    rows = (f'"@shop {text}{" #sarcasm" * label}",{label}\n' for text, label in zip(TEXTS, LABELS, strict=True))
    Path("test.csv").write_text("text,label\n" + "".join(rows), "utf-8")
    Path("train.csv").write_text(Path("test.csv").read_text("utf-8").replace("@shop", "Well,"), "utf-8")
    systems = ["--model", "default", "--model", f"hf:{classifier}", "--recipe", "ridge", "--set", "folds=2"]
    assert run("bench", "-o", "out", *systems, "--corpus", "train.csv,test.csv").code == 0
    results = json.loads(Path("out/results.json").read_text())
    marks = [own["tests"][own["corpus"]]["contamination"] for own in results["runs"]]
    assert len(results["comparisons"]) == 3 and marks[0] == "" and "unknown" in marks[2]
    [trial] = [json.loads(path.read_text()) for path in Path("out/trials").glob("finished-hf*")]
    untagged = [f"@shop {text}" for text in TEXTS]
    assert trial["tests"][trial["corpus"]]["probabilities"] == own_probabilities(classifier, untagged, "irony")
