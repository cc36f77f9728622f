import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sentences import PLAIN, SARCASM, TEXTS

import deadpan
from deadpan import DeadpanError, Prediction
from deadpan.models.folder import find_model
from deadpan.stats.odds import logit
from deadpan.text import MAX_CHARACTERS


@pytest.fixture(scope="module", params=["default", "fast"])
def detector(request):
    return deadpan.load(request.param)


def probabilities(detector, texts, contexts=None):
    return [prediction.probability for prediction in detector.predict(texts, contexts)]


def test_an_obvious_pair_is_told_apart(detector):
    assert [prediction.sarcastic for prediction in detector.predict([SARCASM, PLAIN])] == [True, False]


def test_texts_that_cannot_be_scored(detector):
    texts = [None, "", " \n", float("nan"), "x" * (MAX_CHARACTERS + 1)]
    *unscored, scored = detector.predict(iter([*texts, PLAIN]))
    assert unscored == [Prediction(None, None)] * 5
    assert (type(scored.probability), type(scored.sarcastic)) == (float, bool)
    assert detector.predict([]) == []


@given(st.text(st.characters(), min_size=1).filter(str.strip), st.text(st.characters()))
def test_any_text_gets_a_probability(detector, text, context):
    assert 0 <= detector.predict([text], [context])[0].probability <= 1


def test_a_score_ignores_its_neighbours(detector):
    rng = random.Random(0)
    texts = [" ".join(rng.sample(TEXTS, rng.choice([1, 1, 2, 5, 30]))) for _ in range(80)] + ["🙄" * 900, "@ann"]
    contexts = [rng.choice([None, *TEXTS[:2]]) for _ in texts]
    alone = [probabilities(detector, [text], [context])[0] for text, context in zip(texts, contexts, strict=True)]
    assert probabilities(detector, texts, contexts) == pytest.approx(alone, abs=0.01)
    assert probabilities(deadpan.load(detector.name, threads=1), texts, contexts) == pytest.approx(alone, abs=0.01)


def test_threads_can_share_a_detector(detector):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(detector.predict, [TEXTS] * 8)) == [detector.predict(TEXTS)] * 8


def test_context_counts_and_a_blank_one_does_not(detector):
    none, blank, given = probabilities(detector, ["What a win."] * 3, [None, " ", "We lost again, and the bus broke."])
    assert none == blank != given


def test_the_end_of_a_long_text_counts(detector):
    opening = f"{PLAIN} " * 25
    sincere, sarcastic = probabilities(detector, [opening + f"{PLAIN} " * 6, opening + f"{SARCASM} " * 5])
    assert sarcastic > 2 * sincere


def test_length_alone_does_not_flag_a_text(detector):
    assert detector.predict([f"{PLAIN} " * 1800])[0].sarcastic is False


def test_a_label_tag_counts_at_prediction(detector):
    assert min(probabilities(detector, [f"{PLAIN} /s", f"{PLAIN} #sarcasm"])) >= 0.95
    assert detector.predict([PLAIN], ["Lovely. /s"]) == detector.predict([PLAIN], ["Lovely."])


def test_names_and_links_do_not_matter(detector):
    one, other = probabilities(detector, ["@ann thanks @bob http://a.example/1", "thanks @cat https://b.example"])
    assert one == other


def test_the_base_rate_moves_odds_and_verdicts(detector):
    moved = deadpan.load(detector.name, base_rate=0.6)
    [before], [after] = probabilities(detector, [SARCASM]), probabilities(moved, [SARCASM])
    assert logit(after) - logit(before) == pytest.approx(logit(0.6) - logit(detector.base_rate), abs=1e-2)
    assert (moved.base_rate, moved.threshold) == (0.6, detector.threshold)
    assert sum(p.sarcastic for p in moved.predict(TEXTS)) > sum(p.sarcastic for p in detector.predict(TEXTS))


def test_the_threshold_itself_is_flagged(detector):
    [probability] = probabilities(detector, [PLAIN])
    assert deadpan.load(detector.name, threshold=probability).predict([PLAIN])[0].sarcastic


@pytest.mark.parametrize(
    ("texts", "contexts", "message"),
    [
        ("one text", None, "deadpan.detect"),
        (None, None, "must be a list"),
        (["a", 3], None, r"texts\[1\]"),
        ([b"a"], None, "bytes"),
        (["a", "b"], ["c"], "2 texts but 1 contexts"),
        (["a", "b"], "cd", "contexts must be a list"),
    ],
)
def test_misuse_is_named(detector, texts, contexts, message):
    with pytest.raises(DeadpanError, match=message):
        detector.predict(texts, contexts)


@pytest.mark.parametrize(("file", "layers"), [("encoder", 1), ("encoder-2", 1), ("encoder-3", 2), ("encoder-4", 2)])
@pytest.mark.parametrize("model", ["default", "open"])
def test_the_shipped_encoder_is_safe_on_any_processor(model, file, layers):
    graph = onnx.load(find_model(model) / f"{file}.onnx").graph
    constants = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in graph.initializer}
    products = [node for node in graph.node if node.op_type in ("QAttention", "MatMulIntegerToFloat")]
    assert len(products) == 4 * layers
    assert all(2 * 255 * int(np.abs(constants[node.input[1]]).max()) < 2**15 for node in products)
    assert not [node for node in graph.node if "Dynamic" in node.op_type]


def test_shipped_weights_fit_their_budget():
    files = (Path(deadpan.__file__).parent / "models" / "shipped").glob("*/*")
    assert 0 < sum(path.stat().st_size for path in files) < 70e6
