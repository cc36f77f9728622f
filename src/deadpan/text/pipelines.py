"""The versions of the text pipeline. A model always reads text through the one that it was trained with."""

from collections.abc import Callable
from typing import NamedTuple

from deadpan.text.normalise import Normalised, normalise, normalise_with_origins
from deadpan.text.passages import normalise_context
from deadpan.text.rules import Span


class Pipeline(NamedTuple):
    normalise: Callable[[str], Normalised]
    normalise_context: Callable[[str], str]
    normalise_with_origins: Callable[[str], tuple[str, list[Span]]]


# To change how text is normalised, add a version here and raise PIPELINE_VERSION. Never edit an earlier one.
PIPELINES = {1: Pipeline(normalise, normalise_context, normalise_with_origins)}
