"""Where a model goes wrong on labelled rows, as a page."""

from collections.abc import Sequence

import numpy as np

from deadpan.detector import Detector
from deadpan.evaluation import Scored
from deadpan.reports.breakdowns import GroupColumn
from deadpan.reports.examples import excerpt
from deadpan.reports.rendering import render_page
from deadpan.stats.bootstrap import interval, resampled
from deadpan.stats.odds import Floats, Labels

_MISTAKES = 10
_POINTS = 100


def _curves(labels: Labels, probabilities: Floats) -> dict[str, list[tuple[float, float]]]:
    cuts = np.unique(np.quantile(probabilities, np.linspace(0, 1, _POINTS), method="nearest"))[::-1]
    sarcastic, sincere = (
        len(own) - np.searchsorted(own, cuts) for own in map(np.sort, (probabilities[labels], probabilities[~labels]))
    )
    recall = sarcastic / labels.sum()
    bins = np.array_split(np.argsort(probabilities), min(10, len(labels)))
    return {
        "roc": [(0, 0), *zip((sincere / (~labels).sum()).tolist(), recall.tolist(), strict=True)],
        "precision": list(zip(recall.tolist(), (sarcastic / (sarcastic + sincere)).tolist(), strict=True)),
        "reliability": [(float(probabilities[rows].mean()), float(labels[rows].mean())) for rows in bins],
    }


def _by_group(name: str, cells: Sequence[str], scored: Scored, flags: Labels) -> list[tuple[str, list[int]]]:
    """For each group: sarcastic rows found and in all, then sincere rows flagged and in all."""
    column = GroupColumn(name)
    column.add(cells[position] for position in scored.prepared.positions)
    _, names, parts = column.breakdown()
    classes = scored.labels & flags, scored.labels, ~scored.labels & flags, ~scored.labels
    return [(group, [int(own[parts == number].sum()) for own in classes]) for number, group in enumerate(names)]


def error_page(name: str, detector: Detector, scored: Scored, groups: dict[str, list[str]]) -> bytes:
    prepared, labels, probabilities = scored
    flags = probabilities >= detector.threshold
    order = np.argsort(probabilities, kind="stable")
    wrong = order[(flags != labels)[order]]
    mistakes = {}
    for title, rows in (
        ("Sincere, but flagged", wrong[flags[wrong]][::-1]),
        ("Sarcastic, but missed", wrong[~flags[wrong]]),
    ):
        texts, contexts = ([own[row] for row in rows[:_MISTAKES]] for own in (prepared.originals, prepared.contexts))
        explained = detector.predict(texts, contexts, explain="flagged")
        mistakes[title] = [
            (excerpt(text, prediction.spans or ()), context, probabilities[row], prepared.positions[row] + 1)
            for text, context, prediction, row in zip(texts, contexts, explained, rows, strict=False)
        ]
    return render_page(
        "errors.html",
        name=name,
        detector=detector,
        scores=scored.measured(detector.threshold),
        intervals={key: interval(own) for key, own in resampled(labels, probabilities, detector.threshold).items()},
        curves=_curves(labels, probabilities),
        groups={column: _by_group(column, cells, scored, flags) for column, cells in groups.items()},
        mistakes=mistakes,
    )
