"""Telling customers' text, for which the models' errors are best known, from other kinds."""

import re
from collections.abc import Sequence

# Beginnings of words that are common in reviews and in messages to a company, and rare elsewhere.
_TRADE_STEMS = """
    account agent airline airport app$ apps$ arrived bag$ baggage bags$ battery bill$ billed billing booked booking
    bought brand broke bug buy cancel card charge cheap claim company connect cost coverage crash customer damaged
    defect delay deliver device disappoint discount download easy email error feature fee$ fees$ fit$ fits$ fix flight
    food friendly gate$ helpful hotel install insur issue item load login luggage meal menu month order packag paid
    parcel password pay phone plane$ playlist policy premium price product purchas quality receive recommend refund
    reimburs repair replace reserv restaurant return review room$ screen seat seller service shipp size staff stars$
    store subscri support ticket transfer update upgrade version waiter waiting warranty waste website wifi works$
    working
""".split()  # noqa: SIM905
_TRADE_WORD = re.compile(r"\b(?:" + "|".join(_TRADE_STEMS).replace("$", r"\b") + ")")
_READ_WORDS = 30  # of each text, so that long texts don't outvote short ones
_LEAST_DENSITY = 0.025


def trade_word_density(texts: Sequence[str]) -> float:
    """The share of the texts' opening words that are about buying or using something."""
    openings = [text[:1000].lower().split()[:_READ_WORDS] for text in texts]
    found = sum(len(_TRADE_WORD.findall(" ".join(words))) for words in openings)
    return found / max(sum(map(len, openings)), 1)


def reads_like_customers(texts: Sequence[str]) -> bool:
    """Give a random sample of a file's texts."""
    return trade_word_density(texts) >= _LEAST_DENSITY
