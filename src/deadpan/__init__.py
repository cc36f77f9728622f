"""Sarcasm detection that runs offline, on a laptop. The names listed here are the public API."""

from importlib import import_module
from types import ModuleType

from deadpan.detector import Detector, Prediction, detect, load
from deadpan.errors import DeadpanError
from deadpan.evaluation import evaluate
from deadpan.recipes import train
from deadpan.stats.metrics import Evaluation

__version__ = "0.1.0"

__all__ = ["DeadpanError", "Detector", "Evaluation", "Prediction", "detect", "evaluate", "load", "train"]


def __getattr__(name: str) -> ModuleType:
    """The modules for other libraries are imported when first named."""
    if name in ("spark", "sklearn", "spacy"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
