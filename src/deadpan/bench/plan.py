"""Which systems to train on which corpora."""

from collections import Counter
from typing import Annotated, Any

from msgspec import Meta, Struct

from deadpan.errors import DeadpanError, quoted

_Rows = Annotated[int, Meta(ge=20)]


class System(Struct, frozen=True, forbid_unknown_fields=True):
    """docs/research.md explains the fields."""

    recipe: str
    corpora: Annotated[list[str], Meta(min_length=1)]
    name: str = ""
    settings: dict[str, Any] = {}
    rows: _Rows | None = None
    test_rows: _Rows | None = None
    also_test: list[str] = []
    complete_rows: bool = False

    @property
    def title(self) -> str:
        return self.name or self.recipe


class Plan(Struct, frozen=True, forbid_unknown_fields=True):
    system: Annotated[list[System], Meta(min_length=1)]

    def check(self) -> None:
        runs = Counter((system.title, corpus) for system in self.system for corpus in system.corpora)
        if twice := [f"{title} on {corpus}" for (title, corpus), count in runs.items() if count > 1]:
            raise DeadpanError(f"The plan has {quoted(twice, 3)} more than once. Give each system its own name.")
