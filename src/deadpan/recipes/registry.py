"""The recipes by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

import msgspec

from deadpan.corpora.corpus import TrainingData
from deadpan.detector import Detector
from deadpan.errors import EXTRAS, DeadpanError, quoted, require_extra
from deadpan.features.cache import caching
from deadpan.models.model import Model
from deadpan.recipes.contract import Fitted, Settings
from deadpan.recipes.finish import finish
from deadpan.training.run import Run


class Entry(NamedTuple):
    settings: str  # a class in a module of this package, which also has `fit`
    source: str
    extra: str | None
    needs: str
    cost: str  # a rough guide, for 10,000 short texts on two cores


_OWN, _HYSARD, _UNFREEZING = "Deadpan", "HYSARD", "Gradual unfreezing"
_SANDOR, _SHARMA = "Šandor and Bagić Babac 2024", "Sharma et al. 2023"
_TAGGER, _BASE = "en_core_web_sm", "bert-base-uncased or roberta-base"

RECIPES = {
    "adapt": Entry("shipped.adapt.Settings", _OWN, None, "", "seconds"),
    "fine-tune": Entry("shipped.fine_tune.Settings", _OWN, "train", "", "minutes"),
    "fast": Entry("shipped.fast.Settings", _OWN, None, "", "seconds"),
    "default": Entry("shipped.default.Settings", _OWN, "train", "all-MiniLM-L6-v2", "minutes"),
    "best": Entry("shipped.best.Settings", _OWN, "train", "roberta-base", "an hour"),
    "hysard": Entry("papers.hysard.Settings", _HYSARD, "papers", f"all-roberta-large-v1, {_TAGGER}", "an hour"),
    "roberta-large": Entry("papers.end_to_end.RobertaLarge", _HYSARD, "train", "roberta-large", "half a day"),
    "frozen-head": Entry("papers.unfreezing.FrozenHead", _UNFREEZING, "train", _BASE, "minutes"),
    "unfreeze-last": Entry("papers.unfreezing.UnfreezeLast", _UNFREEZING, "train", _BASE, "half an hour"),
    "gradual-unfreeze": Entry("papers.unfreezing.GradualUnfreeze", _UNFREEZING, "train", _BASE, "hours"),
    "logistic": Entry("papers.sandor_linear.Logistic", _SANDOR, "papers", _TAGGER, "a minute"),
    "ridge": Entry("papers.sandor_linear.Ridge", _SANDOR, "papers", _TAGGER, "a minute"),
    "sgd-svm": Entry("papers.sandor_linear.SgdSvm", _SANDOR, "papers", _TAGGER, "a minute"),
    "linear-svc": Entry("papers.sandor_linear.LinearSvc", _SANDOR, "papers", _TAGGER, "a minute"),
    "bilstm": Entry("papers.sandor_bilstm.Plain", _SANDOR, "papers", _TAGGER, "a minute"),
    "bilstm-features": Entry("papers.sandor_bilstm.WithFeatures", _SANDOR, "papers", _TAGGER, "a minute"),
    "bert": Entry("papers.end_to_end.Bert", _SANDOR, "papers", f"bert-base-uncased, {_TAGGER}", "half an hour"),
    "fuzzy": Entry("papers.fuzzy.Settings", _SHARMA, "papers", "bert-base-uncased, GloVe, Word2Vec", "minutes"),
}


@dataclass(frozen=True)
class Recipe:
    """A recipe whose settings have been checked."""

    name: str
    settings: Settings
    module: ModuleType

    @property
    def reads_metadata(self) -> bool:
        return bool(getattr(self.settings, "metadata", False))

    def fit(self, data: TrainingData, run: Run) -> Fitted:
        with caching(run.progress):
            fitted: Fitted = self.module.fit(data, self.settings, run)
        return fitted

    def detector(self, fitted: Fitted, notes: str = "") -> Detector:
        return Detector(self.name, Model(finish(self.name, self.settings, fitted, notes), fitted.scorer))

    def train(self, data: TrainingData, run: Run, notes: str = "") -> Detector:
        return self.detector(self.fit(data, run), notes)


def find_recipe(name: str | None, overrides: Mapping[str, object]) -> Recipe:
    name = name or "adapt"
    if name not in RECIPES:
        raise DeadpanError(f"There is no recipe {name!r}. The recipes are: {', '.join(RECIPES)}.")
    if extra := RECIPES[name].extra:
        require_extra(extra, f"The recipe {name}", *EXTRAS[extra])
    module_name, class_name = RECIPES[name].settings.rsplit(".", 1)
    module = import_module(f"{__package__}.{module_name}")
    kind = getattr(module, class_name)
    if unknown := [key for key in overrides if key not in kind.__struct_fields__]:
        known = ", ".join(kind.__struct_fields__)
        raise DeadpanError(f"The recipe {name} has no setting {quoted(unknown)}. It has: {known}.")
    try:
        return Recipe(name, msgspec.convert(overrides, kind, strict=False), module)
    except msgspec.ValidationError as error:
        raise DeadpanError(f"A setting of the recipe {name} is not valid: {error}.") from error
