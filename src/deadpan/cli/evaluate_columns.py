"""`evaluate --scores-column`, which runs no model."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations
from typing import Any

from deadpan.bench.score_columns import ScoreColumn, ScoredRows, read_score_columns
from deadpan.cli import figures
from deadpan.cli.console import as_columns, tell
from deadpan.errors import counted
from deadpan.stats.bootstrap import Figures, interval, paired_test, resampled
from deadpan.stats.calibration import threshold_for_precision
from deadpan.stats.metrics import measure
from deadpan.tables.table import ReadOptions
from deadpan.text.terminal import without_controls


def evaluate_columns(
    path: str,
    reading: ReadOptions,
    label_column: str | None,
    requests: Sequence[str],
    threshold: float | None,
    min_precision: float | None,
    as_json: bool,
) -> None:
    """Print each column's figures and, given several, the paired test of every two."""
    rows = read_score_columns(path, reading, label_column, requests, threshold)
    tell(f"Labels from column {rows.label_name!r}.")
    if rows.skipped:
        tell(f"Skipped {counted(rows.skipped, 'row')} with no label, or with no score in one of the columns.")
    results, texts = zip(*(_judge(column, rows, min_precision) for column in rows.columns), strict=True)
    figures.warn_of_few_rows(measure(rows.labels, rows.columns[0].scores, rows.columns[0].threshold))
    if len(rows.columns) == 1:
        print(json.dumps(results[0]) if as_json else texts[0])
        return
    resamples = {column.name: resampled(rows.labels, column.scores, column.threshold) for column in rows.columns}
    for result, own in zip(results, resamples.values(), strict=True):
        result["intervals"] = {name: interval(values) for name, values in own.items()}
    if as_json:
        comparisons = [
            {"column": one, "against": other} | paired_test(resamples[one], resamples[other])
            for one, other in combinations(resamples, 2)
        ]
        print(json.dumps({"columns": results, "comparisons": comparisons}))
    else:
        print(*texts, *(_comparison_as_text(*pair, resamples) for pair in combinations(resamples, 2)), sep="\n\n")


def _judge(column: ScoreColumn, rows: ScoredRows, min_precision: float | None) -> tuple[dict[str, Any], str]:
    """A column's figures, for JSON and as text."""
    scores = measure(rows.labels, column.scores, column.threshold)
    result = {"scores_column": column.name, "threshold": column.threshold} | asdict(scores)
    result["skipped_rows"] = rows.skipped
    if not column.holds_probabilities:
        result["calibration_error"] = None
    kind = "verdicts" if column.holds_verdicts else f"scores at threshold {column.threshold:g}"
    lines = [f"Column {column.name!r}, {kind}.", figures.scores_as_text(scores, column.holds_probabilities)]
    if min_precision and not column.holds_verdicts:
        point = threshold_for_precision(column.scores, rows.labels, min_precision)
        figures.warn_of_few_flags(point)
        result["at_min_precision"] = point and point._asdict()
        lines.append(f"\n{figures.operating_point_as_text(point, min_precision)}")
    return result, without_controls("\n".join(lines))


def _comparison_as_text(one: str, other: str, resamples: dict[str, Figures]) -> str:
    table = [["", one, other, "Difference (95% interval)", "p"]]
    for name, test in paired_test(resamples[one], resamples[other]).items():
        own = (figures.with_interval(interval(resamples[column][name])) for column in (one, other))
        difference = "{:+.3f} ({:+.3f} to {:+.3f})".format(*test["difference"])
        table.append([figures.MEASURE_TITLES[name], *own, difference, f"{test['p']:.3f}"])
    return f"Paired bootstrap, on the same rows:\n{as_columns(table)}"
