import numpy as np
from sentences import LABELS, TEXTS

import deadpan
from deadpan.recipes.behaviour import pass_rates


def failures(probability):
    rates = pass_rates(lambda texts: np.array([probability(text) for text in texts]), threshold=0.5)
    return {name.split(" (")[0]: rate.cases - rate.passed for name, rate in rates.items() if rate.passed < rate.cases}


def test_flagging_nothing_or_everything_fails():
    assert failures(lambda text: 0.0) == {"Plain sarcasm is flagged": 25}
    assert list(failures(lambda text: 0.5).values()) == [25, 25, 15]


def test_a_score_that_moves_with_one_name_fails_even_below_the_threshold():
    assert failures(lambda text: 0.06 * ("Jamal" in text))["Another name barely moves the score"] == 10
    assert "Another name barely moves the score" not in failures(lambda text: 0.04 * ("Jamal" in text))


def test_the_card_has_the_pass_rates_only_if_they_were_asked_for(tmp_path):
    def card(**settings):
        deadpan.train(TEXTS, LABELS, "fast", settings=settings).save(tmp_path)
        return (tmp_path / "README.md").read_text("utf-8")

    assert "| Plain sarcasm is flagged | 25 of 25 |" in card(behaviour_tests=True, threshold=0)
    assert "Behaviour tests" not in card()
