"""Telling texts that are clearly in another language, which the models can't judge."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from deadpan.stats.reservoir import Reservoir
from deadpan.text.normalise import LINK, USER, normalise

_READ_CHARACTERS = 500
_LEAST_ODDS = 20  # against English. Names and slang look faintly foreign, and must stay in.
_SAMPLE = 500
_WORD = re.compile(r"[^\W\d_]+")
# Frequent in English, and words of few other languages.
_ENGLISH = frozenset(
    """the and you that this with have it not but they what are my your just would be from she his can how why
    because there their about when very good great love really get got like does did been were our out""".split()  # noqa: SIM905
)
# With rare languages among the candidates, short English texts resemble one by chance.
_LANGUAGES = """am ar bg bn ca cs da de el en es et fa fi fr gu he hi hr hu hy id it ja ka km kn ko lt lv ml mr my nl no
    pa pl pt ro ru si sk sl sr sv sw ta te th tl tr uk ur vi zh""".split()  # noqa: SIM905


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(_LANGUAGES)
    return identifier


def release_identifier() -> None:
    """Free the 80 MB that the identifier takes. It is loaded again when needed."""
    _identifier.cache_clear()


def _is_plainly_english(text: str) -> bool:
    """A quick test that settles most English texts without the identifier."""
    words = _WORD.findall(text[:_READ_CHARACTERS].lower())
    return 7 * sum(word in _ENGLISH for word in words) >= len(words)


def is_foreign(text: str) -> bool:
    text = text.lstrip()[:_READ_CHARACTERS]
    if _is_plainly_english(text):
        return False
    words = _WORD.findall(normalise(text).text.replace(USER, "").replace(LINK, "").lower())
    if len(words) < 2 and "".join(words).isascii():
        return False
    ranked = _identifier().rank(" ".join(words))
    return bool(ranked[0][1] > _LEAST_ODDS * dict(ranked)["en"])


class ForeignShare:
    """The share of a stream of texts that isn't English, from a sample."""

    def __init__(self) -> None:
        self._sample: Reservoir[str] = Reservoir(_SAMPLE)

    def add(self, texts: Sequence[str]) -> None:
        self._sample.offer(len(texts), lambda index: texts[index].lstrip()[:_READ_CHARACTERS] or None)

    def estimate(self) -> float:
        texts = self._sample.items()
        return round(sum(map(is_foreign, texts)) / max(len(texts), 1), 3)
