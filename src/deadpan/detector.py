"""The public Detector: a model with its calibration."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from os import PathLike, fspath
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from deadpan.errors import DeadpanError
from deadpan.models.folder import find_model, read_folder, write_folder
from deadpan.models.manifest import Manifest
from deadpan.models.scorer import Scorer
from deadpan.stats.odds import Floats, logit, sigmoid
from deadpan.text.inputs import Prepared, prepare

_DECIMALS = 6


@dataclass(frozen=True, slots=True)
class Prediction:
    """Both fields are None for a text that is blank, missing or over the length limit."""

    probability: float | None
    sarcastic: bool | None


_UNSCORED = Prediction(None, None)


class Detector:
    """Get one from `deadpan.load` or `deadpan.train`. Threads may share it."""

    def __init__(self, name: str, manifest: Manifest, scorer: Scorer) -> None:
        self._name = name
        self._manifest = manifest
        self._scorer = scorer

    @property
    def name(self) -> str:
        return self._name

    @property
    def threshold(self) -> float:
        """A text is flagged from this probability up."""
        return self._manifest.threshold

    @property
    def base_rate(self) -> float:
        """The share of sarcasm that the probabilities assume."""
        return self._manifest.calibration.base_rate

    def __repr__(self) -> str:
        return f"Detector({self.name!r}, threshold={self.threshold:g}, base_rate={self.base_rate:g})"

    def predict(self, texts: Iterable[str | None], contexts: Iterable[str | None] | None = None) -> list[Prediction]:
        """A Prediction for each text, in order. A context is what its text replies to."""
        prepared = prepare(texts, contexts)
        threshold = self.threshold
        predictions = [_UNSCORED] * prepared.given
        for position, probability in zip(prepared.positions, self._probabilities(prepared).tolist(), strict=True):
            predictions[position] = Prediction(probability, probability >= threshold)
        return predictions

    def _probabilities(self, prepared: Prepared) -> Floats:
        calibration = self._manifest.calibration
        logits = calibration.slope * self._scorer.logits(prepared.texts, prepared.contexts) + calibration.intercept
        probabilities = sigmoid(logits)
        if floor := self._manifest.tag_probability:
            probabilities = np.where(prepared.tagged, floor + (1 - floor) * probabilities, probabilities)
        # Rounded before the verdict, so that a reader who applies the threshold to a file gets the same flags.
        return probabilities.round(_DECIMALS)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a model folder that keeps this threshold and base rate. An earlier model there is replaced."""
        write_folder(Path(folder), self._manifest, self._scorer.files)


def _at_base_rate(manifest: Manifest, base_rate: float) -> Manifest:
    """By Bayes' rule, another prior adds a constant to every log-odds."""
    calibration = manifest.calibration
    intercept = calibration.intercept + logit(base_rate) - logit(calibration.base_rate)
    return replace(manifest, calibration=replace(calibration, intercept=intercept, base_rate=base_rate))


def check_options(threshold: object, base_rate: object, threads: object) -> None:
    if threshold is not None and not (isinstance(threshold, Real) and 0 <= float(threshold) <= 1):
        raise DeadpanError(f"The threshold must be a number from 0 to 1, not {threshold!r}.")
    if base_rate is not None and not (isinstance(base_rate, Real) and 0 < float(base_rate) < 1):
        raise DeadpanError(f"The base rate must lie between 0 and 1, such as 0.05 for 5%, not {base_rate!r}.")
    if threads is not None and not (isinstance(threads, Integral) and int(threads) >= 1):
        raise DeadpanError(f"The number of threads must be 1 or more, not {threads!r}.")


def load(
    model: str | PathLike[str] = "default",
    threshold: float | None = None,
    base_rate: float | None = None,
    *,
    threads: int | None = None,
) -> Detector:
    """Open "default", "fast" or a model folder. The threshold applies to probabilities at the given base rate."""
    check_options(threshold, base_rate, threads)
    manifest, scorer = read_folder(find_model(model if isinstance(model, str) else Path(model)), threads)
    if base_rate is not None:
        manifest = _at_base_rate(manifest, float(base_rate))
    if threshold is not None:
        manifest = replace(manifest, threshold=float(threshold))
    return Detector(fspath(model), manifest, scorer)


_default_detector = cache(load)


def detect(text: str | None, context: str | None = None) -> Prediction:
    """Score one text with the default model, which stays loaded. For many, `Detector.predict` is faster."""
    return _default_detector().predict([text], [context])[0]
