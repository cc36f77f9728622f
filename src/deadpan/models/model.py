"""A loaded model, as the rest of the package sees it. `Detector` is its public face."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from deadpan.models.manifest import OUTSIDE_RUNTIME, Manifest
from deadpan.models.scorer import Scorer
from deadpan.stats.odds import Floats, sigmoid
from deadpan.text.inputs import Prepared
from deadpan.text.pipelines import PIPELINES, Pipeline

_DECIMALS = 6


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    scorer: Scorer

    @property
    def pipeline(self) -> Pipeline:
        """The text pipeline that it was trained with."""
        return PIPELINES[self.manifest.pipeline_version]

    @property
    def is_outside(self) -> bool:
        """Whether it was named as hf:NAME."""
        return self.manifest.architecture.runtime == OUTSIDE_RUNTIME

    def log_odds(self, texts: Sequence[str], contexts: Sequence[str]) -> Floats:
        """The calibrated log-odds of normalised texts."""
        return self.manifest.calibration.log_odds(self.scorer.logits(texts, contexts))

    def from_log_odds(self, log_odds: Floats, tagged: Sequence[bool] | bool = False) -> Floats:
        """The probabilities that users see. `tagged` says which texts held a label tag such as #sarcasm."""
        probabilities = sigmoid(log_odds)
        floor = self.manifest.tag_probability
        if floor:
            probabilities = np.where(tagged, floor + (1 - floor) * probabilities, probabilities)
        # Rounded before the verdict, so that a reader who applies the threshold to a file gets the same flags.
        return probabilities.round(_DECIMALS)

    def probabilities(self, prepared: Prepared) -> Floats:
        """What `Detector.predict` gives for these texts."""
        return self.from_log_odds(self.log_odds(prepared.texts, prepared.contexts), prepared.tagged)
