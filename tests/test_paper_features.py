import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentences import LABELS, TEXTS
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from stand_ins import write_vectors

from deadpan.features.cache import caching, remembered
from deadpan.features.metadata import Metadata
from deadpan.features.papers import hysard, sandor
from deadpan.features.papers.embeddings import embeddings
from deadpan.features.papers.tagger import TAGS, tag_shares
from deadpan.features.papers.terms import Documents, count_terms, frequent_terms
from deadpan.features.papers.word_vectors import read_vectors
from deadpan.features.pretrained import Pretrained
from deadpan.models.runtimes.papers.forest import votes
from deadpan.models.runtimes.papers.fuzzy_logic import DEFAULT_RULES, Controller
from deadpan.recipes.papers.hysard import Settings, as_arrays, rebalanced, top_half
from deadpan.recipes.papers.sandor_linear import fit_transform


def test_hysards_idf_formula():
    raw = hysard.raw_features(["Good good day !!!", "bad day http", "a day"], ["TF-IDF"], None)
    transform = hysard.Transform.fit(raw, 5000)
    first = dict(zip(transform.terms, transform.apply(raw)[0], strict=True))
    assert first["good"] == pytest.approx(2 / 4 * math.log(3)) and first["day"] == 0 and "http" not in first
    assert first["good day"] == first["!!!"] == pytest.approx(1 / 4 * math.log(3))


def test_hysards_dense_groups(tiny_tagger, tiny_encoder):
    assert hysard.style_counts("I LOVE it sooo MUCH... Reallllyyy?!! Good") == [2, 1, 3, 2, 2]
    shares = dict(zip(TAGS, tag_shares(["Oh, kettle broke"])[0], strict=True))
    assert len(shares) == 18 and {tag for tag, share in shares.items() if share == 0.25} == {
        "INTJ",
        "PUNCT",
        "NOUN",
        "VERB",
    }
    raw = hysard.raw_features(TEXTS, hysard.GROUPS, Pretrained(tiny_encoder, None))
    assert Counter(raw.dense_groups) == {"R": 16, "S": 4, "Sty": 5, "POS": 18}
    assert np.linalg.norm(raw.dense[:, :16], axis=1) == pytest.approx(1, abs=1e-5)
    scaled = hysard.Transform.fit(raw, 0).apply(raw)
    assert (scaled.min(), scaled.max()) == (0, 1)


def test_selection_keeps_half_even_if_most_importances_are_zero():
    assert top_half(np.array([0, 0, 0, 0.4, 0.6])).tolist() == [0, 3, 4]


@pytest.mark.parametrize(("imbalance", "sizes"), [("smote", [9, 9]), ("undersample", [3, 3]), ("none", [9, 3])])
def test_rebalancing(imbalance, sizes):
    features, labels = np.arange(24, dtype=np.float32).reshape(12, 2), np.arange(12) < 3
    assert np.bincount(rebalanced(features, labels, Settings(imbalance=imbalance))[1]).tolist() == sizes


def test_a_saved_forest_votes_as_scikit_learn_does():
    features = np.random.default_rng(0).normal(size=(160, 6)).astype(np.float32)
    selected = np.array([1, 2, 5])
    forest = RandomForestClassifier(9, min_samples_leaf=3, class_weight="balanced", random_state=0)
    forest.fit(features[:80, selected], LABELS)
    assert votes(as_arrays(forest, selected), features) == pytest.approx(
        forest.predict_proba(features[:, selected])[:, 1]
    )


def test_sandors_cleaning(tiny_tagger):
    words = sandor.all_words("I won't say \"it's\" well-made, I'm done 🙄")
    assert words == ["i", "will", "not", "say", "it", "is", "wellmade", "i", "am", "done"]
    assert sandor.cleaned(["Oh, the kettle broke again!"]) == ["oh kettle break"]
    assert sandor.cleaned_name("Some_Name-22 .") == "somename22dot"


def test_sandors_thirteen_numbers():
    [row] = sandor.numbers(['I LOVE the "horrible" delay, sooo much..'], ["good"], [Metadata(7, 2)])
    found = dict(zip(sandor.METADATA_NAMES + sandor.TEXT_NAMES, row.tolist(), strict=True))
    polarity = found.pop("polarity")
    assert found.pop("polarity_difference") == pytest.approx(abs(polarity - 0.4404))
    assert list(found.values()) == [5, 7, 2, 1, 1, 1, 2, 1, 5, 2, 2]
    assert sandor.numbers(["good"], [""], None)[0, 4:6] == pytest.approx([0.4404, 0])


def test_sandors_blocks_equal_scikit_learns():
    texts = [" ".join(sandor.all_words(text)) + " café" for text in TEXTS]
    blocks, numbers = [Documents(map(sandor._terms, texts))], np.empty((80, 0), dtype=np.float32)
    expected = TfidfVectorizer(ngram_range=(1, 3), min_df=10, strip_accents="unicode").fit(texts)
    transform = fit_transform(blocks, numbers, 10)
    assert transform.terms == [expected.get_feature_names_out().tolist()]
    assert transform.apply(blocks, numbers).toarray() == pytest.approx(expected.transform(texts).toarray(), abs=1e-6)
    assert fit_transform(blocks, numbers, 999).terms[0]  # falls back to every term


@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=9), min_size=1), st.integers(1, 30), st.integers(1, 3))
def test_frequent_terms_equal_a_plain_count(documents, limit, least):
    grams = [[" ".join(d[i : i + n]) for n in (1, 2, 3) for i in range(len(d) - n + 1)] for d in documents]
    counts = Counter(gram for own in grams for gram in own)
    held = [gram for gram in counts if sum(gram in own for own in grams) >= least]
    terms = frequent_terms(Documents(documents), 3, limit, least)
    assert terms == sorted(sorted(held, key=lambda gram: (-counts[gram], gram))[:limit])
    assert count_terms(Documents(documents), terms).toarray().tolist() == [list(map(own.count, terms)) for own in grams]


def test_the_published_fuzzy_rules():
    assert [DEFAULT_RULES[" ".join([grade] * 3)] for grade in ("low", "medium", "high")] == ["low", "high", "high"]
    assert Counter(DEFAULT_RULES.values()) == {"high": 17, "low": 10}
    crisp, soft = (Controller((0.4, 0.75), ramp, DEFAULT_RULES) for ramp in (0, 0.2))
    assert crisp.grades(np.array([0.39, 0.4, 0.75, 0.76])).argmax(axis=1).tolist() == [0, 1, 1, 2]
    assert soft.grades(np.array([0.3, 0.45, 0.8])) == pytest.approx(
        np.array([[1, 0, 0], [0.25, 0.75, 0], [0, 0.25, 0.75]])
    )
    assert crisp.output(np.array([[0.45] * 3, [0.9, 0.1, 0.1]])).tolist() == [1, 0]
    assert soft.output(np.array([[0.45] * 3])) == pytest.approx([0.75**3])
    assert soft.fired(np.array([[0.1, 0.45, 0.9]])) == [
        [
            "rule Word2Vec low, GloVe medium, BERT high → high (0.75)",
            "rule Word2Vec low, GloVe low, BERT high → low (0.25)",
        ]
    ]


def test_word_vectors_in_both_formats(tmp_path):
    (tmp_path / "w2v.txt").write_text("3 2\nParis 1 0\nGood 9 9\ngood 0 3\n")
    assert read_vectors(tmp_path / "w2v.txt", 99).means(["GOOD paris, x", "x"]).tolist() == [[0.5, 1.5], [0, 0]]
    write_vectors(tmp_path / "glove.txt")
    assert read_vectors(tmp_path / "glove.txt", 5).vectors.shape == (5, 8)


def test_the_cache_is_keyed_by_version_and_text_and_is_off_in_prediction(tmp_path, monkeypatch, tiny_encoder):
    monkeypatch.setenv("DEADPAN_CACHE", str(tmp_path / "cache"))
    embeddings(Pretrained(tiny_encoder, None), TEXTS, "mean", 32)
    assert not (tmp_path / "cache").exists()
    computed = []

    def compute(texts):
        computed.extend(texts)
        return [text.upper().encode() for text in texts]

    with caching(lambda *_: None):
        assert remembered("stage", "1", ["bb", "a", "bb"], compute) == [b"BB", b"A", b"BB"]
        assert remembered("stage", "1", ["a", "c"], compute) == [b"A", b"C"]
        remembered("stage", "2", ["a"], compute)
    assert computed == ["a", "bb", "c", "a"]
