"""The share of sarcasm in a file and in its parts, by the soundest method that its labels allow."""

from enum import Enum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.insight import prevalence
from deadpan.insight.pooling import FlagScale, PartCounts, pooled_estimates, standing_out
from deadpan.insight.prevalence import Correction, Errors, Estimate, Rate
from deadpan.insight.trends import Trend, fit_trend
from deadpan.scoring.record import KnownErrors
from deadpan.stats.odds import Floats, Labels

UNDECIDED = 0.5  # in place of the label of a row that a language model read and left blank
LEAST_LABELS = 30
LEAST_ROWS = 20  # that a part needs to get an estimate
_CUSTOMER_SETS = "customer-"  # how the names of the development sets of customers' text begin
_MOST_FLAGS = 1.25  # times the share of flags in the set that has most. Beyond that, those sets are a poor guide.
_VARIED_SETS = 3
_LEAST_PRECISION = 0.8  # where flags are many


class Method(Enum):
    SIMILAR_SETS = "error rates of customers' text"
    SCORES = "maximum likelihood"
    ALL_SETS = "Rogan-Gladen correction"
    LABELS = "Wilson interval"
    LABELS_AND_SCORES = "prediction-powered inference"
    ALL_LABELLED = "count of labels"


class Doubt(Enum):
    """Why the error rates of customers' text may not hold for a file."""

    NOT_MEASURED = "The model's errors were not measured on customers' text at its natural rate of sarcasm"
    OTHER_TEXT = (
        "This text looks unlike the reviews and messages to companies on which the model's errors were measured"
    )
    MANY_FLAGS = "This text is flagged more often than the customers' text on which the model's errors were measured"


class Part(NamedTuple):
    name: str
    rows: int
    flagged: int
    estimate: Estimate | None  # None if it has too few rows
    stands_out: int  # 1 if clearly above the other parts, -1 if clearly below, or 0


def _rate(flags: Labels) -> Rate:
    return Rate(int(flags.sum()), len(flags))


class Shares:
    def __init__(
        self,
        probabilities: Floats,
        flags: Labels,
        labels: Floats,
        known: KnownErrors,
        like_customers: bool,
        base_rate: float,
    ) -> None:
        """`labels` holds 1, 0, UNDECIDED or NaN for each row. `base_rate` is the one that the probabilities assume."""
        self._flags = flags
        # Estimates count flags at the cut that the known errors were measured at, whatever threshold the user chose.
        self._counted = probabilities >= known.cut
        self._labelled, self._sarcastic = np.isin(labels, (0, 1)), labels == 1
        self._undecided = labels == UNDECIDED
        self.labels = int(self._labelled.sum())
        self.labelled_errors = self._errors_of(flags) if self.labels else None
        self.sets: list[Errors] = []  # the development sets that the estimate rests on
        self.doubt: Doubt | None = None
        if self.labels:
            self.method, self._whole = self._from_labels(probabilities)
        else:
            self.method, self._whole = self._without_labels(probabilities, known, like_customers, base_rate)
        self.estimate = self._whole.estimate
        # Parts are compared by their labels where most rows have one, and otherwise by their flags.
        self.compares_labels = 2 * self.labels > len(labels)
        self._compared = self._labelled if self.compares_labels else np.ones(len(labels), dtype=bool)
        self._hits = self._sarcastic if self.compares_labels else self._counted

    def _errors_of(self, flags: Labels) -> Errors:
        return Errors(_rate(flags[self._sarcastic]), _rate(flags[self._labelled & ~self._sarcastic]))

    def _from_labels(self, probabilities: Floats) -> tuple[Method, Correction]:
        """Undecided rows stay in the sample, which keeps it random. The interval covers any labels for them."""
        method, least = self._estimate_if(self._sarcastic, probabilities)
        _, most = self._estimate_if(self._sarcastic | self._undecided, probabilities)
        estimate = Estimate((least.share + most.share) / 2, min(least.low, most.low), max(least.high, most.high))
        return method, prevalence.with_draws(estimate, self._errors_of(self._counted))

    def _estimate_if(self, sarcastic: Labels, probabilities: Floats) -> tuple[Method, Estimate]:
        read = self._labelled | self._undecided
        labels, sampled = sarcastic[read], probabilities[read]
        if read.all():
            return Method.ALL_LABELLED, prevalence.wilson(float(labels.mean()), len(labels))
        method = Method.LABELS_AND_SCORES if prevalence.scores_can_help(labels, sampled) else Method.LABELS
        return method, prevalence.from_labels(labels, sampled, probabilities)

    def _without_labels(
        self, probabilities: Floats, known: KnownErrors, like_customers: bool, base_rate: float
    ) -> tuple[Method, Correction]:
        flags = _rate(self._counted)
        named = zip(known.names, known.sets, strict=False)  # the records of earlier versions have no names
        similar = [errors for name, errors in named if name.startswith(_CUSTOMER_SETS) and errors.sarcastic.rows]
        if not similar or not like_customers:
            self.sets, self.doubt = known.sets, Doubt.OTHER_TEXT if similar else Doubt.NOT_MEASURED
            has_variety = sum(errors.sarcastic.rows > 0 for errors in known.sets) >= _VARIED_SETS
            spread = prevalence.UNFAMILIAR_SPREAD if has_variety else prevalence.UNKNOWN_SPREAD
            return Method.ALL_SETS, prevalence.from_error_rates(known.sets, flags, spread)
        self.sets = similar
        whole = prevalence.from_similar_sets(similar, flags)
        most_flagged = max(errors.flags.flagged / errors.flags.rows for errors in similar)
        if prevalence.wilson(flags.flagged / flags.rows, flags.rows).low <= _MOST_FLAGS * most_flagged:
            return Method.SIMILAR_SETS, whole
        # So many flags mean more sarcasm than in those sets, or plainer sarcasm. Only the scores can tell which.
        self.doubt = Doubt.MANY_FLAGS
        likeliest = prevalence.likeliest_share(probabilities, base_rate)
        share = min(max(likeliest, _LEAST_PRECISION * flags.flagged / flags.rows), whole.estimate.high)
        # False alarms grow no commoner with the sarcasm, so more of these flags are right than in those sets.
        whole = whole._replace(precisions=1 - (1 - whole.precisions) * most_flagged * flags.rows / flags.flagged)
        return Method.SCORES, prevalence.centred_on(share, whole, flags.rows)

    def of_parts(self, names: list[str], of_rows: NDArray[np.int32]) -> list[Part]:
        """`of_rows` holds each row's index in `names`, or -1 for a row that is in no part."""
        indices = np.where(of_rows < 0, len(names), of_rows)

        def count(chosen: Labels | slice) -> NDArray[np.int64]:
            return np.bincount(indices[chosen], minlength=len(names) + 1)

        rows, flagged = count(slice(None)), count(self._flags)
        counts = PartCounts(rows, count(self._counted), count(self._labelled), count(self._sarcastic))
        estimates = pooled_estimates(counts, self._whole)
        directions = standing_out(count(self._hits)[:-1], count(self._compared)[:-1]) * (self.estimate.share > 0)
        return [
            Part(name, own_rows, own_flagged, estimate if own_rows >= LEAST_ROWS else None, direction)
            for name, own_rows, own_flagged, estimate, direction in zip(
                names, rows.tolist(), flagged.tolist(), estimates, directions.tolist(), strict=False
            )
        ]

    def trend(self, hours: NDArray[np.datetime64]) -> Trend | None:
        rows = self._compared & ~np.isnat(hours)
        scale = None if self.compares_labels else FlagScale(self._whole, float(self._counted.mean()))
        return fit_trend(hours[rows].astype(np.float64), self._hits[rows], scale, self.estimate.share)
