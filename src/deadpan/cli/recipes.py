import json
from typing import Annotated

import msgspec
from typer import Argument

from deadpan.cli.console import as_columns
from deadpan.recipes.registry import RECIPES, find_recipe


def recipes(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Show this recipe's settings.")] = None,
) -> None:
    """List the ways to train a model."""
    if name:
        for setting, value in msgspec.to_builtins(find_recipe(name, {}).settings).items():
            print(f"# {setting} is not set" if value is None else f"{setting} = {_as_toml(value)}")
        return
    rows = [
        [name, entry.source, entry.cost, ", ".join(filter(None, [entry.extra and f"[{entry.extra}]", entry.needs]))]
        for name, entry in RECIPES.items()
    ]
    print(as_columns([["Recipe", "Source", "10,000 rows, two cores", "Needs"], *rows]))


def _as_toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{json.dumps(key)} = {_as_toml(own)}" for key, own in value.items() if own is not None)
        return f"{{{', '.join(pairs)}}}"
    return f"[{', '.join(map(_as_toml, value))}]" if isinstance(value, list | tuple) else json.dumps(value)
