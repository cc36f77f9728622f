"""Tests of a finished model on sentences whose verdict is plain, or whose score should stay put."""

from collections.abc import Callable, Sequence
from importlib.resources import files

import msgspec
import numpy as np

from deadpan.models.manifest import PassRate
from deadpan.stats.odds import Floats
from deadpan.text.normalise import normalise

_LARGEST_SPREAD = 0.05


class _Verdicts(msgspec.Struct):
    name: str
    sarcastic: bool
    texts: list[str]


class _Swaps(msgspec.Struct):
    name: str
    words: list[str]
    texts: list[str]


class _Tests(msgspec.Struct):
    verdicts: list[_Verdicts]
    swaps: list[_Swaps]


def pass_rates(probabilities: Callable[[list[str]], Floats], threshold: float) -> dict[str, PassRate]:
    """`probabilities` takes normalised texts."""

    def scores(texts: Sequence[str]) -> Floats:
        return probabilities([normalise(text).text for text in texts])

    tests = msgspec.toml.decode(files(__package__).joinpath("behaviour.toml").read_bytes(), type=_Tests)
    passed = {test.name: (scores(test.texts) >= threshold) == test.sarcastic for test in tests.verdicts}
    for test in tests.swaps:
        found = scores([text.format(word) for text in test.texts for word in test.words])
        passed[f"{test.name} (by {_LARGEST_SPREAD} at most)"] = (
            np.ptp(found.reshape(len(test.texts), -1), axis=1) <= _LARGEST_SPREAD
        )
    return {name: PassRate(len(cases), int(cases.sum())) for name, cases in passed.items()}
