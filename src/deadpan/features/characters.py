"""A batch of texts as one array of characters, so that features cost no Python work per text."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

EMOJI_RANGES = ((0x2600, 0x27BF), (0x1F300, 0x1F64F), (0x1F680, 0x1F6FF), (0x1F900, 0x1F9FF), (0x1FA70, 0x1FAFF))

# Normalised text holds no line break, so one can mark where texts meet.
BOUNDARY = "\n"

_LETTER, _UPPER, _DIGIT = 1, 2, 4


def _classify(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    characters = codes.view("<U1")
    kinds = (
        np.strings.isalpha(characters) * _LETTER
        + np.strings.isupper(characters) * _UPPER
        + np.strings.isdigit(characters) * _DIGIT
    )
    return kinds.astype(np.uint8)


_ASCII_KINDS = _classify(np.arange(128, dtype="<u4"))


class Characters:
    """Each text follows a boundary, which belongs to its row; one more boundary closes the batch."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.count = len(texts)
        joined = BOUNDARY + BOUNDARY.join(texts) + BOUNDARY
        self.codes = np.frombuffer(joined.encode("utf-32-le"), dtype="<u4")
        self.boundary = self.equals(BOUNDARY)
        self.rows = np.cumsum(self.boundary) - 1
        kinds = _ASCII_KINDS.take(self.codes, mode="clip")
        beyond_ascii = np.flatnonzero(self.codes > 127)
        kinds[beyond_ascii] = _classify(self.codes[beyond_ascii])
        self.letter = (kinds & _LETTER) > 0
        self.upper = (kinds & _UPPER) > 0
        self.alphanumeric = kinds > 0

    def equals(self, character: str) -> NDArray[np.bool_]:
        return np.equal(self.codes, ord(character))

    def emoji(self) -> NDArray[np.bool_]:
        return np.logical_or.reduce([(self.codes >= low) & (self.codes <= high) for low, high in EMOJI_RANGES])

    def per_text(self, marked: NDArray[np.bool_]) -> NDArray[np.intp]:
        return np.bincount(self.rows[marked], minlength=self.count)
