"""How each kind of model turns passages into logits."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, ClassVar, Protocol

from deadpan.errors import EXTRAS, require_extra
from deadpan.stats.odds import Floats

# Each with its class and the extra that it needs. Imported on use, so that a linear model doesn't load ONNX Runtime.
RUNTIMES = {
    "linear": ("linear.LinearRuntime", None),
    "encoder": ("encoder.EncoderRuntime", None),
    "adapter": ("adapter.AdapterRuntime", "train"),
    "huggingface": ("huggingface.HuggingFaceRuntime", "train"),
    "transformer": ("papers.transformer.TransformerRuntime", "train"),
    "forest": ("papers.forest.ForestRuntime", "papers"),
    "tfidf": ("papers.tfidf.TfidfRuntime", "papers"),
    "bilstm": ("papers.bilstm.BiLstmRuntime", "papers"),
    "fuzzy": ("papers.fuzzy.FuzzyRuntime", "papers"),
}


class Runtime(Protocol):
    FILES: ClassVar[tuple[str, ...]]

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None: ...

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        """Both are normalised, and "" is no context. A passage's logit must not depend on the others.

        A runtime with the option "metadata" takes each passage's as a third argument. One that can give its own
        reasons, in words, has a method `reasons(passages)`. One that scores sentences or sentiment too has a method
        `outputs(passages, contexts, sentiment)`, which gives `PassageOutputs`.
        """


def runtime_class(name: str) -> type[Runtime]:
    """Imports the runtime, after checking that its extra is installed."""
    path, extra = RUNTIMES[name]
    module_name, class_name = path.rsplit(".", 1)
    if extra:
        require_extra(extra, f"A model with the runtime {name}", *EXTRAS[extra])
    found: type[Runtime] = getattr(import_module(f"{__name__}.{module_name}"), class_name)
    return found
