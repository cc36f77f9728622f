import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deadpan.features.characters import Characters
from deadpan.features.cues import CUE_NAMES, style_cues
from deadpan.features.ngrams import character_ngrams, context_words, word_ngrams
from deadpan.features.tokens import WindowMaker, batches_by_tokens
from deadpan.models.folder import find_model

texts = st.lists(st.text(st.sampled_from("abAB é!?.'🙄"), max_size=12).map(str.strip), min_size=1, max_size=6)


def test_cues_of_a_worked_example():
    [cues] = style_cues(Characters(['WOW, I am *sooo* "GLAD"... Really?! Yes! 🙄']))
    assert dict(zip(CUE_NAMES, np.round(cues / (1 - cues)), strict=True)) == {
        "capitalised_words": 2,
        "exclamation_marks": 2,
        "question_marks": 1,
        "repeated_punctuation": 1,
        "ellipses": 1,
        "elongations": 1,
        "quotation_marks": 2,
        "asterisks": 2,
        "emoji": 1,
    }


def test_ngrams_of_a_worked_example():
    # "oh", "," and "don't"; then five pairs, counting those with the two ends.
    assert len(word_ngrams(Characters(["Oh, oh don't"]), 22).buckets) == 3 + 5
    # ^ab abc bc$, then ^abc abc$.
    assert len(character_ngrams(Characters(["abc"]), 22).buckets) == 3 + 2


@given(texts)
def test_features_ignore_neighbours(batch):
    for row, text in enumerate(batch):
        assert np.array_equal(style_cues(Characters(batch))[row], style_cues(Characters([text]))[0])
        for ngrams in (word_ngrams, character_ngrams, context_words):
            together = ngrams(Characters(batch), 18)
            start, end = together.edges[row : row + 2]
            assert np.array_equal(together.buckets[start:end], ngrams(Characters([text]), 18).buckets)


@pytest.fixture(scope="module")
def tokenizer():
    return (find_model("default") / "tokenizer.json").read_text("utf-8")


def windows_of(maker, texts, contexts):
    return maker.tokenise([[text] for text in texts], contexts).windows


def test_the_encoder_sees_capitals_and_emoji(tokenizer):
    variants = ["great", "GREAT", "great 🙄", "great 😍", "great [SEP]"]
    windows = windows_of(WindowMaker(tokenizer, 32), variants, [""] * 5)
    assert len({tuple(window.ids) for window in windows}) == 5
    assert all(window.ids.count(window.ids[-1]) == 1 for window in windows)


def test_no_token_is_cut_off(tokenizer):
    text = "one two three " * 30
    [whole] = windows_of(WindowMaker(tokenizer, 512), [text], [""])
    windows = windows_of(WindowMaker(tokenizer, 32), [text], ["a long context " * 30])
    assert all(len(window.ids) <= 32 for window in windows)
    assert [token for window in windows for token in window.ids[1 : sum(window.sizes) - 1]] == whole.ids[1:-1]


def test_batches_keep_to_their_budget(tokenizer):
    windows = windows_of(WindowMaker(tokenizer, 64), ["word " * n for n in range(50)], [""] * 50)
    batches = list(batches_by_tokens(windows, 100))
    assert sorted(window.row for batch in batches for window in batch) == list(range(50))
    assert all(len(batch) * max(len(window.ids) for window in batch) <= 100 for batch in batches)
