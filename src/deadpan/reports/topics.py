"""The topics of a file's flagged rows, set against all its rows."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.detector import Detector, load, model_of
from deadpan.insight.topics import OTHER, find_topics
from deadpan.reports.examples import Example, varied
from deadpan.text.inputs import own_words

_EXAMPLES = 3


class Topic(NamedTuple):
    words: list[str]  # none for the rows that fit no topic
    rows: int  # of the flagged ones. Scaled up, if only a sample of them was read.
    share_of_flagged: float
    share_of_all: float
    examples: list[Example]

    @property
    def name(self) -> str:
        return ", ".join(self.words) or "other subjects"


def word_encoder(detector: Detector | None) -> Callable[[list[str]], NDArray[np.float32]]:
    """The detector's own encoder, or that of the default model if it has none that is quick."""

    def encode(words: list[str]) -> NDArray[np.float32]:
        from deadpan.models.runtimes.encoder import EncoderRuntime

        runtime = detector and model_of(detector).scorer.runtime
        if not isinstance(runtime, EncoderRuntime):
            return word_encoder(load())(words)
        return runtime.features(words, [""] * len(words))[:, : runtime.width]

    return encode


def topics_of(
    flagged: list[Example], all_flagged: int, background: list[Example], detector: Detector | None, strip_quotes: bool
) -> list[Topic]:
    """From random samples of the flagged rows and of all rows. Largest first, and then the rows that fit none."""

    def texts(examples: list[Example]) -> list[str]:
        whole = [example.text for example in examples]
        return own_words(whole) if strip_quotes else whole

    found = find_topics(texts(flagged), texts(background), word_encoder(detector)) if flagged else None
    if not found:
        return []
    # A good example is both typical of its topic and surely sarcastic.
    merits = found.typicality * np.array([example.probability for example in flagged])
    topics = []
    read = scaled = 0
    for number, words in [*enumerate(found.words), (OTHER, [])]:
        members = np.flatnonzero(found.of_texts == number)
        if not len(members):
            continue
        # Rounding the running total keeps the sum of the counts exact.
        read += len(members)
        rows = round(read * all_flagged / len(flagged)) - scaled
        scaled += rows
        examples = varied((flagged[index] for index in members[np.argsort(-merits[members], kind="stable")]), _EXAMPLES)
        share_of_all = float(np.mean(found.of_background == number))
        topics.append(Topic(words, rows, len(members) / len(flagged), share_of_all, examples))
    return topics
