"""Sarcasm detection that runs offline, on a laptop. The names listed here are the public API."""

from deadpan.detector import Detector, Prediction, detect, load
from deadpan.errors import DeadpanError
from deadpan.evaluation import evaluate
from deadpan.recipes import train
from deadpan.stats.metrics import Evaluation

__version__ = "0.1.0"

__all__ = ["DeadpanError", "Detector", "Evaluation", "Prediction", "detect", "evaluate", "load", "train"]
