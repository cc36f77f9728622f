"""The model that another is adapted from."""

from dataclasses import replace

from deadpan.errors import DeadpanError
from deadpan.models.folder import find_checked_model, read_folder
from deadpan.models.runtimes.pooled import PooledRuntime
from deadpan.recipes.contract import Fitted
from deadpan.stats.odds import Floats
from deadpan.stats.weighted import measure_weighted


class Parent:
    def __init__(self, model: str, threads: int | None) -> None:
        self.manifest, self.scorer = read_folder(find_checked_model(model), threads)
        if not isinstance(self.scorer.runtime, PooledRuntime):
            raise DeadpanError(f"The model {model!r} has no encoder to adapt. Use default, or the recipe fast.")
        self.runtime = self.scorer.runtime

    def credited(self, fitted: Fitted) -> Fitted:
        """With this model's corpora and terms."""
        data, notes = [*fitted.inherited_data, *self.manifest.data], [*fitted.inherited_notes, self.manifest.notes]
        return replace(fitted, inherited_data=data, inherited_notes=notes)

    def passed_on(self, fitted: Fitted, logits: list[Floats] | None = None) -> Fitted:
        """With this model's credits, and its scores on the same held-out rows. Give its logits for them if known."""
        corpora = [corpus for corpus, _ in fitted.held_out]
        logits = logits or [self.scorer.logits(corpus.texts, corpus.contexts) for corpus in corpora]
        probabilities, threshold = self.manifest.calibration.probabilities, self.manifest.threshold
        before = {
            corpus.name: measure_weighted(corpus.labels, probabilities(own), threshold, corpus.population_weights())
            for corpus, own in zip(corpora, logits, strict=True)
            if corpus.has_both_classes
        }
        return replace(self.credited(fitted), before=before)
