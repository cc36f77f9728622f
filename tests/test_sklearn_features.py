import pandas as pd
import pytest
from sentences import LABELS, PLAIN, SARCASM, TEXTS
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import deadpan
from deadpan.sklearn import SarcasmClassifier, SarcasmTransformer


def test_an_unfitted_classifier_can_be_scored():
    expected = deadpan.evaluate(deadpan.load("fast"), TEXTS, LABELS).auroc
    assert get_scorer("roc_auc")(SarcasmClassifier("fast"), TEXTS, LABELS) == pytest.approx(expected)


def test_the_transformer_gives_the_detectors_scores():
    transformer = SarcasmTransformer("fast", sentiment=True).set_output(transform="pandas")
    frame = transformer.transform(pd.Series([SARCASM, None], index=[7, 9]))
    [own] = deadpan.load("fast").predict([SARCASM], sentiment=True)
    assert list(frame.columns) == ["sarcasm_probability", "literal_sentiment", "intended_sentiment"]
    assert frame.loc[7].tolist() == [own.probability, own.literal_sentiment, own.intended_sentiment]
    assert frame.loc[9].tolist() == [0, 0, 0] and SarcasmTransformer("fast").transform([PLAIN]).shape == (1, 1)


def test_the_transformer_works_in_a_pipeline():
    columns = make_column_transformer((SarcasmTransformer("fast"), "text"), remainder="passthrough")
    frame = pd.DataFrame({"text": TEXTS, "stars": 3})
    scores = cross_val_score(make_pipeline(columns, LogisticRegression()), frame, LABELS, cv=2, scoring="roc_auc")
    assert scores.min() > 0.8
