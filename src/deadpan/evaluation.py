"""Measuring a detector on labelled rows."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from deadpan.corpora.corpus import prepare_labelled
from deadpan.corpora.labels import require_both_classes
from deadpan.detector import Detector, model_of
from deadpan.errors import DeadpanError
from deadpan.stats.metrics import Evaluation, measure
from deadpan.stats.odds import Floats, Labels
from deadpan.text.inputs import Prepared


class Scored(NamedTuple):
    """The rows that have a label and a text that can be scored."""

    prepared: Prepared
    labels: Labels
    probabilities: Floats

    def measured(self, threshold: float) -> Evaluation:
        """The figures at that threshold, with the counts of rows that were skipped or tagged."""
        scores = measure(self.labels, self.probabilities, threshold)
        skipped = self.prepared.given - len(self.labels)
        return replace(scores, skipped_rows=skipped, tagged_rows=sum(self.prepared.tagged))


def score_labelled(
    detector: Detector, texts: Iterable[object], labels: Iterable[object], contexts: Iterable[object] | None
) -> Scored:
    """The detector's probabilities for the labelled rows, which must hold both classes."""
    prepared, truth = prepare_labelled(texts, labels, contexts, model_of(detector).pipeline)
    require_both_classes(truth, "Evaluation")
    return Scored(prepared, truth, model_of(detector).probabilities(prepared))


def evaluate(
    detector: Detector,
    texts: Iterable[str | None],
    labels: Iterable[object],
    contexts: Iterable[str | None] | None = None,
) -> Evaluation:
    """Measure what `detector.predict` gives. Rows with a blank text or label are skipped and counted."""
    if not isinstance(detector, Detector):
        raise DeadpanError(
            f"evaluate takes a Detector, from deadpan.load or deadpan.train, not a {type(detector).__name__}. "
            "To judge another system, save its scores and give them to: deadpan evaluate --scores-column"
        )
    return score_labelled(detector, texts, labels, contexts).measured(detector.threshold)
