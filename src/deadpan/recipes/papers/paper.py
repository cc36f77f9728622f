"""What the papers' recipes share: their rows, their folds, and keeping their published decision rule."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from deadpan.corpora.corpus import Corpus, TrainingData
from deadpan.errors import DeadpanError
from deadpan.features.metadata import UNKNOWN, Metadata
from deadpan.fingerprint import fingerprint
from deadpan.models.scorer import Scorer
from deadpan.recipes import contract
from deadpan.stats.odds import Floats, log_mean_exp
from deadpan.stats.splits import assign_folds
from deadpan.training.examples import examples_of

Count = Annotated[int, Meta(ge=1)]
Folds = Annotated[int, Meta(ge=2, le=100)]
Dropout = Annotated[float, Meta(ge=0, lt=1)]


class Rows:
    """The training passages, each in a fold. Copies of a text, and its passages, share one."""

    def __init__(self, data: TrainingData, settings: contract.Settings, folds: int) -> None:
        self._corpora, self._settings = data.train, settings
        examples = examples_of(data.train)
        self.passages, self.contexts, self.labels = examples.passages, examples.contexts, examples.labels
        self.weights = examples.weights / examples.weights.mean()
        self._counts = np.array(examples.counts)
        labels = np.concatenate([corpus.labels for corpus in data.train])
        keys = [key for corpus in data.train for key in corpus.keys()]  # noqa: SIM118
        self.folds = np.repeat(assign_folds(keys, labels, folds, settings.seed), self._counts)
        self.fold_count = folds
        if any(len(set(self.labels[self.folds == fold])) < 2 for fold in range(folds)):
            raise DeadpanError(f"Too few rows: {folds} folds need {folds} distinct texts of each class. Lower `folds`.")

    def metadata(self, wanted: bool) -> list[Metadata] | None:
        if not wanted:
            return None
        if not any(corpus.metadata for corpus in self._corpora):
            raise DeadpanError(f"The setting metadata needs a file with the columns {', '.join(Metadata._fields)}.")
        per_text = [own for corpus in self._corpora for own in corpus.metadata or [UNKNOWN] * len(corpus)]
        return [own for own, count in zip(per_text, self._counts, strict=True) for _ in range(count)]

    def identity(self, *more: object) -> str:
        return fingerprint(self._settings, [(corpus.sha256(), corpus.weight) for corpus in self._corpora], *more)

    def _parts(self, chosen: NDArray[np.bool_]) -> list[tuple[Corpus, NDArray[np.intp]]]:
        """Each corpus's share of some passages, with the places of its texts among all."""
        chosen = chosen[np.cumsum(self._counts) - 1]
        starts = np.cumsum([0, *map(len, self._corpora)])
        own = [
            np.flatnonzero(chosen[start:][: len(corpus)]) for corpus, start in zip(self._corpora, starts, strict=False)
        ]
        return [
            (corpus.take(rows), rows + start) for corpus, rows, start in zip(self._corpora, own, starts, strict=False)
        ]

    def cross_validated(self, scorer: Scorer, logits: Floats, rule: contract.Rule, **details: Any) -> contract.Fitted:
        """For a model fitted on all rows. Each of `logits` is from one that was fitted without that row's fold."""
        per_text = log_mean_exp(logits, self._counts, self._settings.passage_sharpness)
        held_out = [(corpus, per_text[places]) for corpus, places in self._parts(np.ones(len(logits), dtype=bool))]
        return contract.Fitted(scorer, self._corpora, held_out, rule=rule, details=details)

    def validated(self, scorer: Scorer, validation: NDArray[np.bool_], **details: Any) -> contract.Fitted:
        """For a model that wasn't fitted on the `validation` passages."""
        train, development = ([corpus for corpus, _ in self._parts(side)] for side in (~validation, validation))
        held_out = [(corpus, scorer.logits(corpus.texts, corpus.contexts, corpus.metadata)) for corpus in development]
        return contract.Fitted(scorer, train, held_out, rule=contract.Rule(), details=details)


def pick(values: Sequence[str], rows: NDArray[np.intp]) -> list[str]:
    return [values[row] for row in rows]
