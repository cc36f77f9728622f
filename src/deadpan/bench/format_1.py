"""Recognising a trial of format 1, whose identity is a hash of Python's `repr` of its settings and rows."""

import hashlib
from collections.abc import Mapping

from deadpan.bench.saved import Trial
from deadpan.errors import DeadpanError
from deadpan.recipes.registry import Recipe, find_recipe

# The names that the settings classes had then. The other recipes' were all Settings.
_CLASS_NAMES = {
    "roberta-large": "RobertaLarge",
    "frozen-head": "FrozenHead",
    "unfreeze-last": "UnfreezeLast",
    "gradual-unfreeze": "GradualUnfreeze",
    "logistic": "Logistic",
    "ridge": "Ridge",
    "sgd-svm": "SgdSvm",
    "linear-svc": "LinearSvc",
    "bilstm": "Plain",
    "bilstm-features": "WithFeatures",
    "bert": "Bert",
}


def is_same_trial(saved: Trial, recipe: Recipe, train_sha256: str, tests_sha256: dict[str, str]) -> bool:
    """Whether it had these rows, and was asked for these settings. Defaults may have changed since."""
    settings = _struct_repr(_CLASS_NAMES.get(saved.recipe, "Settings"), saved.settings)
    described = f"[{recipe.name!r}, {settings}, {train_sha256!r}, {tests_sha256!r}]"
    if hashlib.sha256(described.encode()).hexdigest() != saved.identity:
        return False
    try:
        return find_recipe(saved.recipe, saved.changed_settings).settings == recipe.settings
    except DeadpanError:
        return False


def _struct_repr(class_name: str, fields: Mapping[str, object]) -> str:
    return f"{class_name}({', '.join(f'{name}={_value_repr(value)}' for name, value in fields.items())})"


def _value_repr(value: object) -> str:
    """Every list in the JSON was a tuple, and the only structs in one were the stages of the recipe best."""
    if not isinstance(value, list):
        return repr(value)
    items = [_struct_repr("Stage", item) if isinstance(item, dict) else repr(item) for item in value]
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"
