"""What a column holds, judged from a sample of its cells as text."""

import re
from collections.abc import Iterable

_MISSING_MARKS = {"", "na", "n/a", "nan", "null", "none", "-"}

# Digits and punctuation, with only such letters as numbers and times have: 4.5, $20, 1e-5, 2024-01-02T10:00Z, 9:30 PM.
_NUMBER_OR_TIME = re.compile(r"[\W_]{0,3}\d[\d\W_eTZ]{0,40}(?:am|pm|utc|gmt)?", re.IGNORECASE)
_BOOLEAN_LINK_OR_JSON = re.compile(r'true|false|https?://\S+|\[?\{"[^"]*":.*', re.IGNORECASE | re.DOTALL)
_LEAST_WORDS_IN_PROSE = 1.5
_LEAST_WORDS_IN_SENTENCES = 3


def is_number_or_time(cell: str) -> bool:
    return bool(_NUMBER_OR_TIME.fullmatch(cell.strip()))


def is_missing_mark(cell: str) -> bool:
    return cell.strip().lower() in _MISSING_MARKS


class Contents:
    def __init__(self, cells: Iterable[str]) -> None:
        self._values = [cell.strip()[:1000] for cell in cells if not is_missing_mark(cell)]

    def __len__(self) -> int:
        """The number of cells that hold a value."""
        return len(self._values)

    def is_numbers_or_times(self) -> bool:
        return len(self) > 0 and sum(map(is_number_or_time, self._values)) >= 0.9 * len(self)

    def could_be_text(self) -> bool:
        """False where most values are numbers, times, booleans, links or JSON. An empty column could be anything."""
        return len(self) - len(self._texts()) <= len(self) / 2

    def is_prose(self) -> bool:
        """Whether people wrote the values freely. Single words, and a few choices that repeat, don't count."""
        texts = self._texts()
        if not texts or not self.could_be_text():
            return False
        repeats = len(texts) >= 10 and len(set(texts)) <= 0.3 * len(texts)
        return self._mean_words() >= (_LEAST_WORDS_IN_SENTENCES if repeats else _LEAST_WORDS_IN_PROSE)

    def is_sentences(self) -> bool:
        """Prose that is longer than names and titles usually are."""
        return self.is_prose() and self._mean_words() >= _LEAST_WORDS_IN_SENTENCES

    def _texts(self) -> list[str]:
        return [
            value
            for value in self._values
            if not is_number_or_time(value) and not _BOOLEAN_LINK_OR_JSON.fullmatch(value)
        ]

    def _mean_words(self) -> float:
        texts = self._texts()
        return sum(len(text.split()) for text in texts) / len(texts)
