"""The versions of the text pipeline. A model always reads text through the one that it was trained with."""

import re
from collections.abc import Callable
from typing import NamedTuple

from deadpan.text.normalise import Normalised, normalise, normalise_with_origins
from deadpan.text.passages import normalise_context
from deadpan.text.rules import Rule, Span, rewrite, rewrite_with_origins


class Pipeline(NamedTuple):
    normalise: Callable[[str], Normalised]
    normalise_context: Callable[[str], str]
    normalise_with_origins: Callable[[str], tuple[str, list[Span]]]


RAW_TEXT = 0  # for an outside model, which has its own preprocessing

# Even raw text loses what is no character: a null, or half of a surrogate pair.
_RAW_RULES = (Rule(re.compile("[\x00\ud800-\udfff]"), " ", lambda text: not text.isprintable()),)
_RAW = Pipeline(
    lambda text: Normalised(rewrite(text, _RAW_RULES), tagged=False),
    lambda context: "",  # an outside model reads none
    lambda text: rewrite_with_origins(text, _RAW_RULES),
)

# To change how text is normalised, add a version here and raise PIPELINE_VERSION. Never edit an earlier one.
PIPELINES = {RAW_TEXT: _RAW, 1: Pipeline(normalise, normalise_context, normalise_with_origins)}
