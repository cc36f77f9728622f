import numpy as np
from sentences import LABELS, TEXTS

import deadpan
from deadpan.recipes.behaviour import pass_rates, texts
from deadpan.text.normalise import normalise


def failures(probability):
    rates = pass_rates(lambda batch: np.array([probability(text) for text in batch]), threshold=0.5)
    return {name.split(" (")[0]: rate.cases - rate.passed for name, rate in rates.items() if rate.passed < rate.cases}


EMOJI = "A mocking emoji scores above a warm one"
CONTRASTS = {EMOJI: 15, "Praise of a bad event scores above praise of a good one": 15}


def test_flagging_nothing_or_everything_fails():
    assert failures(lambda text: 0.0) == {
        "Plain sarcasm is flagged": 100,
        "One jibe among plain sentences is flagged": 20,
        **CONTRASTS,
    }
    assert failures(lambda text: 0.5) == {
        "Sincere praise stays unflagged": 45,
        "Plain complaints stay unflagged": 45,
        '"I love" alone stays unflagged': 15,
        "Very short praise stays unflagged": 20,
        'Praise that ends in "!" stays unflagged': 20,
        "Complaints with a hashtag stay unflagged": 15,
        "Sincere sentences about groups of people stay unflagged": 40,
        "Long sincere texts stay unflagged": 15,
        **CONTRASTS,
    }


def test_a_pair_passes_only_if_its_first_text_scores_well_above_its_second():
    def mocking(text):
        return text[-1] in "🙄😒🙃"

    assert EMOJI not in failures(lambda text: 0.25 * mocking(text))
    assert failures(lambda text: 0.15 * mocking(text))[EMOJI] == 15
    assert failures(lambda text: 0.9 * (not mocking(text)))[EMOJI] == 15


def test_texts_lists_exactly_what_the_tests_score():
    scored = []
    failures(lambda text: scored.append(text) or 0.0)
    assert {normalise(text).text for text in texts()} == set(scored)
    assert len(texts()) == len(scored), "a text is used twice"


def test_no_text_holds_a_label_tag():
    # A tag such as #sarcasm sets the probability that users see, whatever the model says. #NotHappy is no such tag.
    assert [text for text in texts() if normalise(text).tagged] == []


def test_a_score_that_moves_with_one_name_fails_even_below_the_threshold():
    assert failures(lambda text: 0.06 * ("Jamal" in text))["Another name barely moves the score"] == 10
    assert "Another name barely moves the score" not in failures(lambda text: 0.04 * ("Jamal" in text))


def test_the_card_has_the_pass_rates_only_if_they_were_asked_for(tmp_path):
    def card(**settings):
        deadpan.train(TEXTS, LABELS, "fast", settings=settings).save(tmp_path)
        return (tmp_path / "README.md").read_text("utf-8")

    assert "| Plain sarcasm is flagged | 100 of 100 |" in card(behaviour_tests=True, threshold=0)
    assert "Behaviour tests" not in card()
