"""The step that every recipe ends with: calibration, a threshold and development scores."""

import msgspec
import numpy as np

from deadpan.errors import DeadpanError
from deadpan.models.folder import checksums
from deadpan.models.manifest import Calibration, Development, Manifest, OrdinaryScores
from deadpan.recipes.behaviour import pass_rates
from deadpan.recipes.contract import Fitted, Settings, fingerprint
from deadpan.stats.calibration import choose_threshold, fit_calibration, least_threshold, weights_at
from deadpan.stats.odds import Floats
from deadpan.stats.weighted import measure_weighted
from deadpan.text import PIPELINE_VERSION

_TAG_PROBABILITY = 0.95


def finish(recipe: str, settings: Settings, fitted: Fitted, notes: str) -> Manifest:
    labelled = [(corpus, logits) for corpus, logits in fitted.held_out if corpus.has_both_classes]
    ordinary = [(corpus, logits) for corpus, logits in fitted.held_out if len(corpus) and not corpus.labels.any()]
    if not labelled:
        raise DeadpanError("Too few rows were held out to calibrate on: they lack one class. Label more rows.")
    seen = np.concatenate([corpus.labels for corpus in fitted.trained_on])
    seen_weights = np.concatenate([corpus.population_weights() for corpus in fitted.trained_on])
    rule = fitted.rule
    seen_rate = (rule and rule.base_rate) or round(float(np.average(seen, weights=seen_weights)), 6)
    base_rate = settings.base_rate or seen_rate

    # Each set counts by its weight, whatever its size and its own share of sarcasm.
    weights = np.concatenate(
        [corpus.weight * weights_at(base_rate, corpus.labels, corpus.population_weights()) for corpus, _ in labelled]
    )
    labels = np.concatenate([corpus.labels for corpus, _ in labelled])
    pooled = np.concatenate([logits for _, logits in labelled])
    if rule:
        calibration = Calibration(rule.slope, rule.intercept, seen_rate).at_base_rate(base_rate)
    else:
        calibration = Calibration(*fit_calibration(pooled, labels, weights), base_rate)
    probabilities = calibration.probabilities

    threshold = rule.threshold if rule else choose_threshold(probabilities(pooled), labels, weights)
    if settings.max_false_alarms and ordinary:
        everyday = probabilities(np.concatenate([logits for _, logits in ordinary]))
        threshold = max(threshold, least_threshold(everyday, settings.max_false_alarms))
    if settings.threshold is not None:
        threshold = settings.threshold

    def without_context(texts: list[str]) -> Floats:
        return probabilities(fitted.scorer.logits(texts, [""] * len(texts)))

    development = Development(
        threshold,
        base_rate,
        {
            corpus.name: measure_weighted(corpus.labels, probabilities(logits), threshold, corpus.population_weights())
            for corpus, logits in labelled
        },
        {
            corpus.name: OrdinaryScores(len(corpus), float(np.mean(probabilities(logits) >= threshold)))
            for corpus, logits in ordinary
        },
        fitted.before,
        pass_rates(without_context, threshold) if settings.behaviour_tests else {},
    )
    return Manifest(
        pipeline_version=PIPELINE_VERSION,
        recipe=recipe,
        settings=msgspec.to_builtins(settings),
        architecture=fitted.scorer.architecture,
        calibration=calibration,
        threshold=threshold,
        tag_probability=_TAG_PROBABILITY,
        data=list(dict.fromkeys([*map(fingerprint, fitted.trained_on), *fitted.inherited_data])),
        development=development,
        details=fitted.details,
        notes="\n\n".join(dict.fromkeys(filter(None, [notes.strip(), *fitted.inherited_notes]))),
        files=checksums(fitted.scorer.files),
    )
