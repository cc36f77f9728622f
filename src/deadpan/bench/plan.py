"""Which systems to compare on which corpora."""

from collections import Counter
from typing import Annotated, Any

from msgspec import Meta, Struct

from deadpan.errors import DeadpanError, quoted

_Rows = Annotated[int, Meta(ge=20)]


class System(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A recipe to train, or a finished model. docs/research.md explains the fields."""

    recipe: str = ""
    model: str = ""
    corpora: Annotated[list[str], Meta(min_length=1)]
    name: str = ""
    settings: dict[str, Any] = {}
    rows: _Rows | None = None
    test_rows: _Rows | None = None
    also_test: list[str] = []
    complete_rows: bool = False

    @property
    def title(self) -> str:
        return self.name or self.recipe or self.model


class BenchPlan(Struct, frozen=True, forbid_unknown_fields=True):
    system: Annotated[list[System], Meta(min_length=1)]

    def check(self) -> None:
        """Raises DeadpanError for what the fields' types can't rule out."""
        for system in self.system:
            if bool(system.recipe) == bool(system.model):
                raise DeadpanError("Each system of the plan needs a recipe or a model, and not both.")
            if system.model and (system.settings or system.rows or system.also_test):
                raise DeadpanError(
                    f"The model {system.model!r} isn't trained here, so it takes no settings, rows or also_test."
                )
        runs = Counter((system.title, corpus) for system in self.system for corpus in system.corpora)
        twice = [f"{title} on {corpus}" for (title, corpus), count in runs.items() if count > 1]
        if twice:
            raise DeadpanError(f"The plan has {quoted(twice, 3)} more than once. Give each system its own name.")

    def split_corpora(self) -> set[str]:
        """Those that a recipe trains or is tested on."""
        return {corpus for system in self.system if system.recipe for corpus in (*system.corpora, *system.also_test)}
