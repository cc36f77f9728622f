"""The two columns that say which of a sheet's labels came from a language model."""

from collections.abc import Iterable
from typing import NamedTuple

from deadpan.corpora.files import LabelledFile
from deadpan.corpora.labels import parse_labels
from deadpan.tables.columns import same_name
from deadpan.tables.values import to_text
from deadpan.text.folding import folded

MODEL_COLUMN, VERDICT_COLUMN = "llm_model", "llm_verdict"

_VERDICT_OF_LABEL = {True: "sarcastic", False: "sincere"}


class LabelOrigin(NamedTuple):
    """Where one row's label came from."""

    model: str  # the language model that gave it, or "" if there is no label or a person gave it
    undecided: bool  # a language model was asked and gave no label, and nobody has since


def label_origin(label: bool | None, model_cell: object, verdict_cell: object) -> LabelOrigin:
    """A label that differs from the model's verdict was corrected, and so counts as a person's."""
    verdict = folded(to_text(verdict_cell)).strip()
    if label is None:
        return LabelOrigin("", undecided=bool(verdict))
    if verdict != _VERDICT_OF_LABEL[label]:
        return LabelOrigin("", undecided=False)
    return LabelOrigin(to_text(model_cell).strip() or "a language model", undecided=False)


def label_origins(file: LabelledFile) -> list[LabelOrigin]:
    """Of each row. Empty if no language model has labelled the file."""
    models, verdicts = (optional_column(file, name) for name in (MODEL_COLUMN, VERDICT_COLUMN))
    if not verdicts:
        return []
    return list(map(label_origin, parse_labels(file.labels), models or [""] * len(verdicts), verdicts))


def optional_column(file: LabelledFile, name: str) -> list[str]:
    """Its cells, or an empty list if the file has no such column."""
    return file.column(name, "a sheet") if any(same_name(name, column) for column in file.table.columns) else []


def describe_origins(origins: Iterable[LabelOrigin]) -> str:
    """Such as "180 labels are model-labelled, by qwen3", or "" if none is."""
    models = [origin.model for origin in origins if origin.model]
    if not models:
        return ""
    labels = "1 label is" if len(models) == 1 else f"{len(models):,} labels are"
    return f"{labels} model-labelled, by {' and '.join(sorted(set(models))[:3])}"
