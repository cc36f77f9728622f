"""Measuring a detector on labelled rows."""

from collections.abc import Iterable
from dataclasses import replace

from deadpan.corpora.corpus import prepare_labelled
from deadpan.corpora.labels import require_both_classes
from deadpan.detector import Detector
from deadpan.stats.metrics import Evaluation, measure


def evaluate(
    detector: Detector,
    texts: Iterable[str | None],
    labels: Iterable[object],
    contexts: Iterable[str | None] | None = None,
) -> Evaluation:
    """Measure what `detector.predict` gives. Rows with a blank text or label are skipped and counted."""
    prepared, truth = prepare_labelled(texts, labels, contexts)
    require_both_classes(truth, "Evaluation")
    scores = measure(truth, detector._probabilities(prepared), detector.threshold)
    return replace(scores, skipped_rows=prepared.given - len(truth), tagged_rows=sum(prepared.tagged))
