"""Known marks of sarcasm that a passage shows, in plain words."""

import re
from collections.abc import Sequence

from deadpan.features.characters import Characters
from deadpan.features.cues import CUE_NAMES, style_cues
from deadpan.features.sentiment import literal_sentiment, word_valences

TAG_CUE = "marked as sarcasm by its writer"
CONTEXT_CUE = "more sarcastic in its context"

_CLEAR_SENTIMENT = 0.25
_CLEAR_VALENCE = 1.0
_INTERJECTION = re.compile(r"(?:^|[.!?] )\W?(?:oh+|ah+|wow+|gee|gosh|yay+|yeah+|sure|well,|ha(?:ha)*)(?!\w)", re.I)
# A question mark alone is left out: most questions are sincere.
_STYLE_WORDS = {
    "capitalised_words": "words in capitals",
    "exclamation_marks": "exclamation",
    "repeated_punctuation": "repeated punctuation",
    "ellipses": "ellipsis",
    "elongations": "drawn-out word",
    "quotation_marks": "quotation marks",
    "asterisks": "asterisks",
    "emoji": "emoji",
}


def _contrasts(passage: str, context: str) -> list[str]:
    valences = word_valences(passage)
    if max(valences, default=0) < _CLEAR_VALENCE:
        return []
    contrasts = []
    if context and literal_sentiment(context) <= -_CLEAR_SENTIMENT and sum(valences) > 0:
        contrasts.append("positive wording, negative context")
    if min(valences) <= -_CLEAR_VALENCE:
        contrasts.append("positive and negative wording together")
    return contrasts or (["positive wording"] if sum(valences) > 0 else [])


def named_cues(passages: Sequence[str], contexts: Sequence[str]) -> list[list[str]]:
    passages = [passage.replace("\n", " ") for passage in passages]  # an outside model's texts are raw
    named = []
    for passage, context, style in zip(passages, contexts, style_cues(Characters(passages)).tolist(), strict=True):
        opening = ["opening interjection"] if _INTERJECTION.search(passage) else []
        shown = [name for name, value in zip(CUE_NAMES, style, strict=True) if value and name in _STYLE_WORDS]
        named.append([*_contrasts(passage, context), *opening, *(_STYLE_WORDS[name] for name in shown)])
    return named
