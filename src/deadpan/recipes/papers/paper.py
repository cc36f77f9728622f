"""What the papers' recipes share: their rows, their folds, and keeping their published decision rule."""

from collections.abc import Iterable, Sequence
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

_CHECKPOINT_FORMAT = 2


class FoldedRows:
    """The training passages, each in a fold. Copies of a text, and its passages, share one."""

    def __init__(self, data: TrainingData, settings: contract.Settings, folds: int) -> None:
        self._corpora, self._settings = data.train, settings
        examples = examples_of(data.train)
        self.passages, self.contexts, self.labels = examples.passages, examples.contexts, examples.labels
        self.weights = examples.weights / examples.weights.mean()
        self._passage_counts = np.array(examples.counts)
        labels = np.concatenate([corpus.labels for corpus in data.train])
        keys = [key for corpus in data.train for key in corpus.keys()]  # noqa: SIM118
        self.folds = np.repeat(assign_folds(keys, labels, folds, settings.seed), self._passage_counts)
        if any(len(set(self.labels[self.folds == fold])) < 2 for fold in range(folds)):
            raise DeadpanError(f"Too few rows: {folds} folds need {folds} distinct texts of each class. Lower `folds`.")

    def metadata(self, wanted: bool) -> list[Metadata] | None:
        """Each passage's votes, author and subreddit, or None if they aren't wanted."""
        if not wanted:
            return None
        if not any(corpus.metadata for corpus in self._corpora):
            raise DeadpanError(f"The setting metadata needs a file with the columns {', '.join(Metadata._fields)}.")
        per_text = [entry for corpus in self._corpora for entry in corpus.metadata or [UNKNOWN] * len(corpus)]
        return [entry for entry, count in zip(per_text, self._passage_counts, strict=True) for _ in range(count)]

    def identity(self, *more: object) -> str:
        """Changes with the settings, the data or `more`, so that no other run's checkpoint is resumed."""
        data = [(corpus.sha256(), corpus.weight) for corpus in self._corpora]
        return fingerprint(_CHECKPOINT_FORMAT, self._settings, data, *more)

    def _by_corpus(self, per_text: NDArray[Any]) -> list[NDArray[Any]]:
        """Splits an array over all texts into one for each corpus."""
        ends = np.cumsum([len(corpus) for corpus in self._corpora])
        return np.split(per_text, ends[:-1])

    def _corpora_of(self, chosen: NDArray[np.bool_]) -> list[Corpus]:
        """Each corpus, cut down to the texts whose passages are chosen."""
        last_passages = np.cumsum(self._passage_counts) - 1
        masks = self._by_corpus(chosen[last_passages])
        return [corpus.take(np.flatnonzero(mask)) for corpus, mask in zip(self._corpora, masks, strict=True)]

    def cross_validated(self, scorer: Scorer, logits: Floats, rule: contract.Rule, **details: Any) -> contract.Fitted:
        """The result for a model fitted on all rows. Each of `logits` is from a model that didn't see its fold."""
        per_text = log_mean_exp(logits, self._passage_counts, self._settings.passage_sharpness)
        held_out = list(zip(self._corpora, self._by_corpus(per_text), strict=True))
        return contract.Fitted(scorer, self._corpora, held_out, rule=rule, details=details)

    def validated(self, scorer: Scorer, validation: NDArray[np.bool_], **details: Any) -> contract.Fitted:
        """The result for a model that wasn't fitted on the `validation` passages."""
        held_out = [
            (corpus, scorer.logits(corpus.texts, corpus.contexts, corpus.metadata))
            for corpus in self._corpora_of(validation)
        ]
        return contract.Fitted(scorer, self._corpora_of(~validation), held_out, rule=contract.Rule(), details=details)


def pick(values: Sequence[str], rows: Iterable[int]) -> list[str]:
    """The values at those row numbers."""
    return [values[row] for row in rows]
