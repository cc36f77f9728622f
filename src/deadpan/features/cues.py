"""Marks of style that go with sarcasm: capitals, punctuation, elongation, quotes and emoji."""

import numpy as np
from numpy.typing import NDArray

from deadpan.features.characters import Characters

CUE_NAMES = (
    "capitalised_words",
    "exclamation_marks",
    "question_marks",
    "repeated_punctuation",
    "ellipses",
    "elongations",
    "quotation_marks",
    "asterisks",
    "emoji",
)


def _run_starts(marked: NDArray[np.bool_], length: int) -> NDArray[np.bool_]:
    """Where a run of at least `length` marked characters begins."""
    starts = marked & ~np.roll(marked, 1)
    for offset in range(1, length):
        starts &= np.roll(marked, -offset)
    return starts


def style_cues(characters: Characters) -> NDArray[np.float32]:
    """A row per text and a column per name in CUE_NAMES: counts, damped into the range 0 to 1."""
    exclamation, question = characters.equals("!"), characters.equals("?")
    doubled_letter = characters.letter & (characters.codes == np.roll(characters.codes, 1))
    marks = (
        _run_starts(characters.upper, 2),
        exclamation,
        question,
        _run_starts(exclamation | question, 2),
        _run_starts(characters.equals("."), 2),
        _run_starts(doubled_letter, 2),
        characters.equals('"'),
        characters.equals("*"),
        characters.emoji(),
    )
    counts = np.stack([characters.per_text(marked) for marked in marks], axis=1)
    return (counts / (counts + 1)).astype(np.float32)
