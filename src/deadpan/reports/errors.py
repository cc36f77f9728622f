"""Where a model goes wrong on labelled rows, as a page."""

from collections.abc import Callable, Sequence

import numpy as np

from deadpan.detector import Detector
from deadpan.evaluation import Scored
from deadpan.reports.examples import Example, excerpt, varied
from deadpan.reports.groups import SHOWN_GROUPS, GroupColumn
from deadpan.reports.rendering import render_page
from deadpan.reports.thresholds import curve_marks, curves, threshold_choices
from deadpan.stats.bootstrap import interval, resampled
from deadpan.stats.odds import Labels

_MISTAKES = 10

QuotedMistake = tuple[Example, list[tuple[str, bool]]]  # with its text in pieces, some of them highlighted


def _by_group(name: str, cells: Sequence[str], scored: Scored, flags: Labels) -> list[tuple[str, list[int]]]:
    """For the largest groups, then the rest: sarcastic rows found and in all, then sincere rows flagged and in all."""
    column = GroupColumn(name)
    column.add(cells[position] for position in scored.prepared.positions)
    names, groups = column.names(), column.groups()
    kinds = scored.labels & flags, scored.labels, ~scored.labels & flags, ~scored.labels
    counts = np.column_stack([np.bincount(groups[kind], minlength=len(names)) for kind in kinds])
    order = np.argsort(-np.bincount(groups), kind="stable")
    rows = [(names[group], counts[group].tolist()) for group in order[:SHOWN_GROUPS]]
    others = order[SHOWN_GROUPS:]
    if len(others):
        rows.append((f"({len(others):,} more, together)", counts[others].sum(axis=0).tolist()))
    return rows


def _worst_mistakes(
    detector: Detector, scored: Scored, flags: Labels, row_number: Callable[[int], int]
) -> dict[str, list[QuotedMistake]]:
    prepared, labels, probabilities = scored

    def example(index: int) -> Example:
        row = row_number(prepared.positions[index])
        text, context = prepared.originals[index], prepared.contexts[index]
        return Example(index, row, text, context, float(probabilities[index]), bool(flags[index]))

    order = np.argsort(probabilities, kind="stable")
    kinds = {
        "Sincere, but flagged": order[(flags & ~labels)[order]][::-1],
        "Sarcastic, but missed": order[(labels & ~flags)[order]],
    }
    mistakes = {}
    for title, indices in kinds.items():
        examples = varied(map(example, indices.tolist()), _MISTAKES)
        explained = detector.predict([own.text for own in examples], [own.context for own in examples], "flagged")
        mistakes[title] = [
            (own, excerpt(own.text, prediction.spans or ()))
            for own, prediction in zip(examples, explained, strict=True)
        ]
    return mistakes


def error_page(
    name: str,
    detector: Detector,
    scored: Scored,
    groups: dict[str, list[str]],
    row_number: Callable[[int], int],
    notes: Sequence[str] = (),
    named_thresholds: dict[str, float] | None = None,
) -> bytes:
    """`row_number` gives a spreadsheet's number for a data row. `named_thresholds` join the table, by their remarks."""
    _, labels, probabilities = scored
    flags = probabilities >= detector.threshold
    choices = threshold_choices(labels, probabilities, {"in use": detector.threshold, **(named_thresholds or {})})
    return render_page(
        "errors.html",
        notes,
        name=name,
        detector=detector,
        scores=scored.measured(detector.threshold),
        intervals={key: interval(own) for key, own in resampled(labels, probabilities, detector.threshold).items()},
        choices=choices,
        curves=curves(labels, probabilities, choices),
        marks=curve_marks(choices, detector.threshold),
        groups={column: _by_group(column, cells, scored, flags) for column, cells in groups.items()},
        mistakes=_worst_mistakes(detector, scored, flags, row_number),
    )
