"""Behaviour tests of a finished model, on the sentences of behaviour.toml. The model's card shows the pass rates."""

from collections.abc import Callable
from importlib.resources import files

import msgspec
import numpy as np
from numpy.typing import NDArray

from deadpan.models.manifest import PassRate
from deadpan.stats.odds import Floats
from deadpan.text.normalise import normalise

_LARGEST_SPREAD = 0.05
_SMALLEST_GAP = 0.2


class _VerdictTest(msgspec.Struct):
    """Every text must be flagged, or none."""

    name: str
    sarcastic: bool
    texts: list[str]

    def title(self) -> str:
        return self.name

    def inputs(self) -> list[str]:
        return self.texts

    def passed(self, scores: Floats, threshold: float) -> NDArray[np.bool_]:
        return np.equal(scores >= threshold, self.sarcastic)


class _ContrastTest(msgspec.Struct):
    """The first text of each pair must score well above the second."""

    name: str
    pairs: list[tuple[str, str]]

    def title(self) -> str:
        return f"{self.name} (by {_SMALLEST_GAP} at least)"

    def inputs(self) -> list[str]:
        return [text for pair in self.pairs for text in pair]

    def passed(self, scores: Floats, threshold: float) -> NDArray[np.bool_]:
        first, second = scores.reshape(-1, 2).T
        return np.greater_equal(first - second, _SMALLEST_GAP)


class _SwapTest(msgspec.Struct):
    """A text's score must barely move, whichever of the words fills its gap."""

    name: str
    words: list[str]
    texts: list[str]

    def title(self) -> str:
        return f"{self.name} (by {_LARGEST_SPREAD} at most)"

    def inputs(self) -> list[str]:
        return [text.format(word) for text in self.texts for word in self.words]

    def passed(self, scores: Floats, threshold: float) -> NDArray[np.bool_]:
        spreads = np.ptp(scores.reshape(len(self.texts), len(self.words)), axis=1)
        return np.less_equal(spreads, _LARGEST_SPREAD)


class _TestFile(msgspec.Struct, forbid_unknown_fields=True):
    verdicts: list[_VerdictTest]
    contrasts: list[_ContrastTest]
    swaps: list[_SwapTest]


def _tests() -> list[_VerdictTest | _ContrastTest | _SwapTest]:
    found = msgspec.toml.decode(files(__package__).joinpath("behaviour.toml").read_bytes(), type=_TestFile)
    return [*found.verdicts, *found.contrasts, *found.swaps]


def texts() -> list[str]:
    """Every text that the tests score, once each and not yet normalised, so that training can leave them out."""
    return list(dict.fromkeys(text for test in _tests() for text in test.inputs()))


def pass_rates(probabilities: Callable[[list[str]], Floats], threshold: float) -> dict[str, PassRate]:
    """How many cases of each test a model passes, by the test's title. `probabilities` takes normalised texts."""
    rates = {}
    for test in _tests():
        scores = probabilities([normalise(text).text for text in test.inputs()])
        passed = test.passed(scores, threshold)
        rates[test.title()] = PassRate(len(passed), int(passed.sum()))
    return rates
