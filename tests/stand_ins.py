"""Tiny stand-ins for spaCy's tagger and for GloVe."""

import re
from functools import cache

import numpy as np
import spacy
from sentences import TEXTS, THINGS


@cache
def tagger():
    nlp = spacy.blank("en")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{"IS_PUNCT": True}]], {"POS": "PUNCT"})
    ruler.add([[{"LOWER": {"IN": ["oh", "wow", "yeah"]}}]], {"POS": "INTJ"})
    for word, lemma, tag in [("broke", "break", "VERB"), ("works", "work", "VERB"), *((t, t, "NOUN") for t in THINGS)]:
        ruler.add([[{"LOWER": word}]], {"POS": tag, "LEMMA": lemma})
    return nlp


def write_vectors(path):
    rng = np.random.default_rng(0)
    words = sorted({word for text in TEXTS for word in re.findall("[a-z]+", text.lower())})
    path.write_text("".join(f"{word} {' '.join(map(str, rng.normal(size=8).round(3)))}\n" for word in words))
    return str(path)


def paper_settings(encoder, folder):
    tuned = {"encoder": encoder, "batch_size": 8, "rows_per_pass": 4, "folds": 4, "mixed_precision": False}
    unfreezing = tuned | {"epochs": 8, "head_rate": 0.02, "dropout": 0.1}
    lstm = {"epochs": 6, "batch_size": 8, "learning_rate": 0.02, "folds": 4}
    fuzzy = {"glove": write_vectors(folder / "glove.txt"), "learning_rate": 0.01, "batch_size": 8, "folds": 4}
    return {
        "hysard": {"encoder": encoder, "folds": 2, "selector_trees": 10, "trees": [5, 20], "depths": [0]},
        "roberta-large": tuned | {"learning_rate": 0.01, "fold_runs": 2},
        "frozen-head": unfreezing,
        "unfreeze-last": unfreezing | {"encoder_rate": 0.005},
        "gradual-unfreeze": unfreezing | {"encoder_rate": 0.005, "extractor_rate": 0.005, "interval": 2},
        **{name: {"folds": 3, "min_df": 2} for name in ("logistic", "ridge", "sgd-svm", "linear-svc")},
        "bilstm": lstm,
        "bilstm-features": lstm,
        "bert": tuned | {"learning_rate": 0.005, "epochs": 5},
        "fuzzy": fuzzy | {"encoder": encoder},
    }
