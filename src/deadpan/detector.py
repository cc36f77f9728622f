"""The public Detector: a model, its calibration, and insight on request."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import cache
from numbers import Integral, Real
from os import PathLike, fspath
from pathlib import Path
from typing import Literal

import numpy as np
from msgspec.structs import replace

from deadpan.errors import DeadpanError
from deadpan.features.sentiment import literal_sentiment
from deadpan.insight.explanations import Highlight, Sentence, TextToExplain, explanations
from deadpan.insight.sentiment import intended_sentiment, learned_sentiment, own_sentiments
from deadpan.models import outside
from deadpan.models.folder import find_model, read_folder, write_folder
from deadpan.models.manifest import OUTSIDE_PREFIX
from deadpan.models.model import Model
from deadpan.models.scorer import Outputs
from deadpan.stats.odds import Floats
from deadpan.text.inputs import Prepared, prepare

_ALWAYS_SHOWN = ("probability", "sarcastic")


@dataclass(frozen=True, slots=True, repr=False)
class Prediction:
    """Every field is None for a text that is blank, missing or over the length limit.

    The fields after `sarcastic` are None unless they were asked for.
    """

    probability: float | None
    sarcastic: bool | None
    spans: tuple[Highlight, ...] | None = None
    cues: tuple[str, ...] | None = None
    passage: str | None = None
    literal_sentiment: float | None = None
    intended_sentiment: float | None = None
    sentences: tuple[Sentence, ...] | None = None

    def as_dict(self) -> dict[str, object]:
        """The probability, the verdict, and whichever other fields are set."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: value for name, value in values.items() if value is not None or name in _ALWAYS_SHOWN}

    def __repr__(self) -> str:
        return f"Prediction({', '.join(f'{name}={value!r}' for name, value in self.as_dict().items())})"


_UNSCORED = Prediction(None, None)


class Detector:
    """Get one from `deadpan.load` or `deadpan.train`. Threads may share it."""

    def __init__(self, name: str, model: Model) -> None:
        self._name = name
        self._model = model

    @property
    def name(self) -> str:
        return self._name

    @property
    def threshold(self) -> float:
        """A text is flagged from this probability up."""
        return self._model.manifest.threshold

    @property
    def base_rate(self) -> float:
        """The share of sarcasm that the probabilities assume."""
        return self._model.manifest.calibration.base_rate

    def __repr__(self) -> str:
        return f"Detector({self.name!r}, threshold={self.threshold:g}, base_rate={self.base_rate:g})"

    def predict(
        self,
        texts: Iterable[str | None],
        contexts: Iterable[str | None] | None = None,
        explain: bool | Literal["flagged"] = False,
        sentiment: bool | Iterable[float | None] = False,
        *,
        strip_quotes: bool = False,
    ) -> list[Prediction]:
        """A Prediction for each text, in order. A context is what its text replies to.

        `sentiment` may hold your own tool's scores, from -1 to 1, in place of True.
        """
        if explain not in (False, True, "flagged"):
            raise DeadpanError(f'explain must be True, False or "flagged", not {explain!r}.')
        prepared = prepare(texts, contexts, strip_quotes, self._model.pipeline)
        own = None if isinstance(sentiment, bool) else own_sentiments(sentiment, prepared.given)
        outputs = self._model.scorer.outputs(
            prepared.texts, prepared.contexts, sentiment=sentiment is not False, sentences=bool(explain)
        )
        logits = self._model.manifest.calibration.log_odds(outputs.logits)
        threshold = self.threshold
        scored = [Prediction(p, p >= threshold) for p in self._model.from_log_odds(logits, prepared.tagged).tolist()]
        if explain:
            self._add_explanations(scored, prepared, outputs, flagged_only=explain == "flagged")
        if sentiment is not False:
            self._add_sentiments(scored, prepared, own, outputs.sentiment_logits)
        predictions = [_UNSCORED] * prepared.given
        for position, prediction in zip(prepared.positions, scored, strict=True):
            predictions[position] = prediction
        return predictions

    def _add_explanations(
        self, scored: list[Prediction], prepared: Prepared, outputs: Outputs, flagged_only: bool
    ) -> None:
        logits = self._model.manifest.calibration.log_odds(outputs.logits)
        floor = self._model.manifest.tag_probability
        # The rise in log-odds from p to floor + (1 - floor) * p.
        tag_weights = np.logaddexp(0, np.log(floor) - logits) - np.log(1 - floor) if floor else logits
        chosen = [row for row, prediction in enumerate(scored) if prediction.sarcastic or not flagged_only]
        rows = [
            TextToExplain(
                prepared.originals[row],
                prepared.texts[row],
                prepared.contexts[row],
                float(tag_weights[row]) if floor and prepared.tagged[row] else None,
                outputs.sentence_logits[row] if outputs.sentence_logits else None,
            )
            for row in chosen
        ]
        for row, explanation in zip(chosen, explanations(self._model, rows), strict=True):
            scored[row] = dataclasses.replace(scored[row], **explanation._asdict())

    def _add_sentiments(
        self, scored: list[Prediction], prepared: Prepared, own: list[float | None] | None, learned: Floats | None
    ) -> None:
        for row, (position, text) in enumerate(zip(prepared.positions, prepared.texts, strict=True)):
            literal = literal_sentiment(text) if own is None else own[position]
            if literal is None:
                continue
            reading = literal if learned is None else learned_sentiment(learned[row])
            intended = intended_sentiment(reading, scored[row].probability or 0.0, self.threshold)
            scored[row] = dataclasses.replace(scored[row], literal_sentiment=literal, intended_sentiment=intended)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write a model folder that keeps this threshold and base rate. An earlier model there is replaced."""
        write_folder(Path(folder), self._model.manifest, self._model.scorer.files)


def model_of(detector: Detector) -> Model:
    """The model behind a detector. This is how the rest of the package reaches it, and is not public."""
    return detector._model  # noqa: SLF001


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
    """Open "default", "open", "fast", "best", a model folder or "hf:NAME". The threshold is at the given base rate."""
    check_options(threshold, base_rate, threads)
    if isinstance(model, str) and model.startswith(OUTSIDE_PREFIX):
        return adjusted(Detector(model, outside.load_outside_model(model, threads)), threshold, base_rate)
    manifest, scorer = read_folder(find_model(model if isinstance(model, str) else Path(model)), threads)
    return adjusted(Detector(fspath(model), Model(manifest, scorer)), threshold, base_rate)


def adjusted(detector: Detector, threshold: float | None, base_rate: float | None) -> Detector:
    """A detector that shares this one's weights, with another threshold or base rate where one is given."""
    model = model_of(detector)
    manifest = model.manifest
    if base_rate is not None:
        manifest = replace(manifest, calibration=manifest.calibration.at_base_rate(float(base_rate)))
    if threshold is not None:
        manifest = replace(manifest, threshold=float(threshold))
    return Detector(detector.name, dataclasses.replace(model, manifest=manifest))


_default_detector = cache(load)


def detect(
    text: str | None, context: str | None = None, *, explain: bool = False, sentiment: bool = False
) -> Prediction:
    """Score one text with the default model, which stays loaded. For many, `Detector.predict` is faster."""
    return _default_detector().predict([text], [context], explain, sentiment)[0]
