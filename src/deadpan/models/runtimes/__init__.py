"""How each kind of model turns passages into logits."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, ClassVar, Protocol

from deadpan.stats.odds import Floats

# Imported on use, so that a linear model doesn't load ONNX Runtime.
RUNTIMES = {"linear": "LinearRuntime", "encoder": "EncoderRuntime"}


class Runtime(Protocol):
    FILES: ClassVar[tuple[str, ...]]

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None: ...

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        """Both are normalised, and "" is no context. A passage's logit must not depend on the others."""


def runtime_class(name: str) -> type[Runtime]:
    found: type[Runtime] = getattr(import_module(f"{__name__}.{name}"), RUNTIMES[name])
    return found
