"""The recipes by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

import msgspec

from deadpan.corpora.corpus import TrainingData
from deadpan.detector import Detector
from deadpan.errors import DeadpanError, quoted, require_extra
from deadpan.recipes.contract import Settings
from deadpan.recipes.finish import finish
from deadpan.training.run import Run

# Each is a module with `Settings` and `fit`, listed with the modules that it needs from the `train` extra.
_NEURAL = ("torch", "transformers", "onnx")
RECIPES = {"adapt": (), "fine-tune": _NEURAL, "fast": (), "default": _NEURAL}


@dataclass(frozen=True)
class Recipe:
    """A recipe whose settings have been checked."""

    name: str
    settings: Settings
    module: ModuleType

    @property
    def keeps_checkpoint(self) -> bool:
        return "torch" in RECIPES[self.name]

    def train(self, data: TrainingData, run: Run, notes: str = "") -> Detector:
        fitted = self.module.fit(data, self.settings, run)
        return Detector(self.name, finish(self.name, self.settings, fitted, notes), fitted.scorer)


def find_recipe(name: str | None, overrides: Mapping[str, object]) -> Recipe:
    name = name or "adapt"
    if name not in RECIPES:
        raise DeadpanError(f"There is no recipe {name!r}. The recipes are: {', '.join(RECIPES)}.")
    require_extra("train", f"The recipe {name}", *RECIPES[name])
    module = import_module(f"{__package__}.{name.replace('-', '_')}")
    known = module.Settings.__struct_fields__
    if unknown := [key for key in overrides if key not in known]:
        raise DeadpanError(f"The recipe {name} has no setting {quoted(unknown)}. It has: {', '.join(known)}.")
    try:
        return Recipe(name, msgspec.convert(overrides, module.Settings, strict=False), module)
    except msgspec.ValidationError as error:
        raise DeadpanError(f"A setting of the recipe {name} is not valid: {error}.") from error
