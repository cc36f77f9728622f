"""The spaCy component "deadpan". spaCy imports this module for every pipeline, so it loads no model."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from deadpan.detector import Detector, check_options, load
from deadpan.models.folder import RESERVED_NAMES
from deadpan.models.manifest import OUTSIDE_PREFIX

__all__: list[str] = []

_CONTEXT = "sarcasm_context"
# Each extension of Doc, and the field of Prediction that fills it.
_FIELDS = {
    "sarcasm_probability": "probability",
    "sarcasm_flag": "sarcastic",
    "sarcasm_spans": "spans",
    "sarcasm_cues": "cues",
    "sarcasm_passage": "passage",
    "literal_sentiment": "literal_sentiment",
    "intended_sentiment": "intended_sentiment",
}


class Component:
    def __init__(
        self, model: str, threshold: float | None, base_rate: float | None, explain: bool, sentiment: bool
    ) -> None:
        check_options(threshold, base_rate, None)
        self._model: str | Path = model
        self._calibration = threshold, base_rate
        self._insight = explain, sentiment
        _add_extensions()

    @cached_property
    def _detector(self) -> Detector:
        """Loaded at first use, since a saved pipeline's model is found only after the component is made."""
        return load(self._model, *self._calibration)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        _add_extensions()  # again, for a process that got this component by pickle
        for batch in minibatch(docs, size=batch_size):
            texts, contexts = [doc.text for doc in batch], [doc._.get(_CONTEXT) for doc in batch]
            for doc, prediction in zip(batch, self._detector.predict(texts, contexts, *self._insight), strict=True):
                for extension, field in _FIELDS.items():
                    value = getattr(prediction, field)
                    # As plain tuples, which spaCy can serialise.
                    doc._.set(extension, value and tuple(map(tuple, value)) if field == "spans" else value)
                yield doc

    def to_disk(self, path: str | Path, exclude: Any = ()) -> None:
        if self._model not in RESERVED_NAMES and not str(self._model).startswith(OUTSIDE_PREFIX):
            self._detector.save(path)

    def from_disk(self, path: str | Path, exclude: Any = ()) -> Self:
        if Path(path).is_dir():
            self._model = Path(path)
            self.__dict__.pop("_detector", None)
        return self


def _add_extensions() -> None:
    for name in (*_FIELDS, _CONTEXT):
        if not Doc.has_extension(name):
            Doc.set_extension(name, default=None)


@Language.factory(
    "deadpan",
    default_config={"model": "default", "threshold": None, "base_rate": None, "explain": False, "sentiment": False},
    assigns=[f"doc._.{name}" for name in _FIELDS],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    threshold: float | None,
    base_rate: float | None,
    explain: bool,
    sentiment: bool,
) -> Component:
    return Component(model, threshold, base_rate, explain, sentiment)
