"""A scikit-learn classifier and transformer over a Detector."""

from collections.abc import Mapping
from os import PathLike, fspath
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.exceptions import NotFittedError

from deadpan.corpora.labels import parse_labels
from deadpan.detector import Detector, Prediction, load
from deadpan.errors import DeadpanError, quoted
from deadpan.recipes import train
from deadpan.scoring.columns import INTENDED, LITERAL, PROBABILITY
from deadpan.stats.odds import Floats
from deadpan.text import MAX_CHARACTERS
from deadpan.text.inputs import as_list, as_strings

__all__ = ["SarcasmClassifier", "SarcasmTransformer"]


def _texts_and_contexts(X: Any) -> tuple[list[str], list[str] | None]:
    rows = np.asarray(X if hasattr(X, "columns") else as_list(X, "X"), dtype=object)
    if rows.ndim == 1:
        return as_strings(rows, "X"), None
    if rows.ndim != 2 or rows.shape[1] not in (1, 2):
        raise DeadpanError(f"X must hold texts, or two columns of text and context. Its shape is {rows.shape}.")
    return as_strings(rows[:, 0], "texts"), as_strings(rows[:, 1], "contexts") if rows.shape[1] == 2 else None


def _predict(detector: Detector, X: Any, sentiment: bool = False) -> list[Prediction]:
    texts, contexts = _texts_and_contexts(X)
    if any(len(text) > MAX_CHARACTERS for text in texts):
        raise DeadpanError(f"A text has over {MAX_CHARACTERS:,} characters. Shorten it, or leave it out.")
    return detector.predict(texts, contexts, sentiment=sentiment)


class SarcasmClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """X holds texts, or two columns of text and context. A blank text has probability 0.

    With no recipe, `model` is used as it is and `fit` only learns how y spells the classes.
    """

    classes_: NDArray[Any] = np.array([0, 1])  # until `fit` learns their spelling

    def __init__(
        self,
        model: str | PathLike[str] = "default",
        *,
        recipe: str | None = None,
        settings: Mapping[str, object] | None = None,
        threshold: float | None = None,
        base_rate: float | None = None,
        threads: int | None = None,
    ) -> None:
        self.model = model
        self.recipe = recipe
        self.settings = settings
        self.threshold = threshold
        self.base_rate = base_rate
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.classifier_tags.multi_class = False
        tags.requires_fit = self.recipe is not None
        return tags

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Trains the recipe, if there is one. Only the ratios of the weights matter."""
        texts, contexts = _texts_and_contexts(X)
        classes = np.unique([0, 1] if y is None else y)
        if sorted(map(str, parse_labels(classes))) != ["False", "True"]:
            raise DeadpanError(f"y must spell each of the two classes in one way. It holds {quoted(classes)}.")
        if self.recipe is None:
            self.detector_ = self._as_shipped()
        else:
            given = {"threshold": self.threshold, "base_rate": self.base_rate}
            settings = {name: value for name, value in given.items() if value is not None}
            adapted = {"model": fspath(self.model)} if self.recipe in ("adapt", "fine-tune") else {}
            chosen = {**adapted, **settings, **(self.settings or {})}
            self.detector_ = train(
                texts,
                y,
                self.recipe,
                contexts=contexts,
                sample_weight=sample_weight,
                settings=chosen,
                threads=self.threads,
            )
        self.classes_ = classes
        return self

    def _as_shipped(self) -> Detector:
        return load(self.model, self.threshold, self.base_rate, threads=self.threads)

    def _score(self, X: Any) -> tuple[Floats, NDArray[np.bool_], NDArray[Any], int]:
        """Probabilities, flags, the classes, and the place of the sarcastic one among them."""
        if not hasattr(self, "detector_") and self.recipe is not None:
            raise NotFittedError(f"With the recipe {self.recipe}, call fit first.")
        detector = getattr(self, "detector_", None) or self._as_shipped()
        predictions = _predict(detector, X)
        probabilities = np.array([prediction.probability or 0.0 for prediction in predictions])
        flags = np.array([bool(prediction.sarcastic) for prediction in predictions], dtype=bool)
        return probabilities, flags, self.classes_, parse_labels(self.classes_).index(True)

    def predict_proba(self, X: Any) -> Floats:
        """A column for each of `classes_`."""
        probabilities, _, _, place = self._score(X)
        return np.column_stack([1 - probabilities, probabilities] if place else [probabilities, 1 - probabilities])

    def predict(self, X: Any) -> NDArray[Any]:
        """By the detector's threshold, which is seldom 0.5."""
        _, flags, classes, place = self._score(X)
        return classes[np.where(flags, place, 1 - place)]


class SarcasmTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns texts into features for a model of your own: the probability of sarcasm and, on request, the sentiments.

    X is as for SarcasmClassifier. Every feature of a blank text is 0. Nothing is learned, so `fit` is optional.
    """

    def __init__(
        self,
        model: str | PathLike[str] = "default",
        *,
        sentiment: bool = False,
        base_rate: float | None = None,
        threads: int | None = None,
    ) -> None:
        self.model = model
        self.sentiment = sentiment
        self.base_rate = base_rate
        self.threads = threads

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.requires_fit = False
        return tags

    def _load(self) -> Detector:
        return load(self.model, base_rate=self.base_rate, threads=self.threads)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Loads the model, so that `transform` needn't each time."""
        self.detector_ = self._load()
        return self

    def transform(self, X: Any) -> Floats:
        """A row for each text, and a column for each of `get_feature_names_out()`."""
        predictions = _predict(getattr(self, "detector_", None) or self._load(), X, bool(self.sentiment))
        rows = [(own.probability, own.literal_sentiment, own.intended_sentiment) for own in predictions]
        features = np.nan_to_num(np.array(rows, dtype=np.float64).reshape(-1, 3))
        return features if self.sentiment else features[:, :1]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        return np.array([PROBABILITY, LITERAL, INTENDED] if self.sentiment else [PROBABILITY], dtype=object)
