import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import spacy
from sentences import LABELS, PLAIN, SARCASM, TEXTS
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import deadpan
from deadpan.sklearn import SarcasmClassifier

LINEAR = Path(__file__).parent / "fixtures" / "format-1" / "linear"


@pytest.fixture(scope="module")
def expected():
    return pytest.approx([prediction.probability for prediction in deadpan.load().predict(TEXTS)], abs=0.01)


@pytest.mark.parametrize(
    "column",
    [
        lambda values: pd.Series(values, index=[7, 3, 5]),
        lambda values: pd.Series(values, dtype="string"),
        lambda values: pd.Series(values, dtype="category"),
        pl.Series,
        pa.array,
        np.array,
    ],
)
def test_columns_with_missing_values(column):
    texts, contexts = [SARCASM, None, PLAIN], [None, "a", "b"]
    detector = deadpan.load("fast")
    assert detector.predict(column(texts), column(contexts)) == detector.predict(texts, contexts)


def test_the_classifier_is_the_shipped_model_unless_given_a_recipe(expected):
    for classifier in (SarcasmClassifier(), pickle.loads(pickle.dumps(SarcasmClassifier().fit(TEXTS, LABELS)))):
        assert classifier.predict_proba(TEXTS)[:, 1].tolist() == expected
        assert classifier.predict([SARCASM, PLAIN, None]).tolist() == [1, 0, 0]
    with pytest.raises(NotFittedError):
        SarcasmClassifier(recipe="fast").predict(TEXTS)


@pytest.mark.parametrize("spelling", [(0, 1), (False, True), ("no", "yes"), ("sincere", "sarcastic")])
def test_the_classifier_keeps_the_users_classes(spelling):
    classifier = SarcasmClassifier("fast").fit(TEXTS, [spelling[label] for label in LABELS])
    assert classifier.predict([PLAIN, SARCASM]).tolist() == list(spelling)
    place = classifier.classes_.tolist().index(spelling[1])
    assert classifier.predict_proba([SARCASM])[0, place] == deadpan.load("fast").predict([SARCASM])[0].probability


@pytest.mark.parametrize("recipe", [None, "adapt", "fast"])
def test_clone_pipeline_and_cross_validation(recipe):
    frame = pd.DataFrame({"id": range(80), "text": TEXTS, "context": [None, "Hello"] * 40})
    pipeline = make_pipeline(
        FunctionTransformer(lambda rows: rows[["text", "context"]]), SarcasmClassifier(recipe=recipe)
    )
    assert cross_val_score(clone(pipeline), frame, LABELS, cv=2, scoring="roc_auc", error_score="raise").min() > 0.7


def test_the_spacy_component_batches(expected, monkeypatch):
    nlp = spacy.blank("en")
    nlp.add_pipe("deadpan")
    predict, sizes = deadpan.Detector.predict, []
    monkeypatch.setattr(deadpan.Detector, "predict", lambda d, t, *more: sizes.append(len(t)) or predict(d, t, *more))
    assert [doc._.sarcasm_probability for doc in nlp.pipe(TEXTS, batch_size=50)] == expected and sizes == [50, 30]
    assert (nlp(SARCASM)._.sarcasm_flag, nlp("")._.sarcasm_flag) == (True, None)


def test_a_saved_spacy_pipeline_carries_its_model(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("deadpan", config={"model": str(shutil.copytree(LINEAR, tmp_path / "model")), "explain": True})
    nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "model")
    nlp = spacy.load(tmp_path / "pipeline")
    doc = nlp.make_doc(SARCASM)
    doc._.sarcasm_context = "The order was late."
    [wanted] = deadpan.load(LINEAR).predict([SARCASM], ["The order was late."], explain=True)
    assert (nlp(doc)._.sarcasm_probability, doc._.sarcasm_spans) == (wanted.probability, wanted.spans)
    assert doc.to_bytes()


def test_spacy_finds_the_component_by_entry_point_and_loads_no_model():
    script = "import spacy, sys; assert spacy.blank('en').has_factory('deadpan') and 'onnxruntime' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
