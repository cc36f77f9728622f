"""Training on a user's own labelled rows."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from deadpan.corpora.corpus import Corpus, prepare_labelled
from deadpan.corpora.labels import require_both_classes
from deadpan.errors import DeadpanError
from deadpan.stats.odds import Floats
from deadpan.text.inputs import as_list

MIN_TEXTS = 20
MIN_TEXTS_PER_CLASS = 3


def corpus_of(
    name: str,
    texts: Iterable[object],
    labels: Iterable[object],
    contexts: Iterable[object] | None,
    sample_weight: Iterable[float] | None = None,
) -> Corpus:
    """The rows that can be trained on. Only the ratios of the weights matter, and a row of weight 0 is left out."""
    prepared, truth = prepare_labelled(texts, labels, contexts)
    corpus = Corpus(name, prepared.texts, prepared.contexts, truth)
    if sample_weight is None:
        return big_enough(corpus)
    weights = _checked_weights(sample_weight, prepared.given)[prepared.positions]
    corpus = big_enough(corpus.take(np.flatnonzero(weights)))
    weights = weights[weights > 0]
    return replace(corpus, row_weights=(weights / weights.mean()).tolist())


def _checked_weights(sample_weight: Iterable[float], rows: int) -> Floats:
    refusal = DeadpanError(f"sample_weight must hold a number, 0 or more, for each of the {rows:,} texts.")
    try:
        weights = np.array(as_list(sample_weight, "sample_weight"), dtype=np.float64)
    except (TypeError, ValueError):
        raise refusal from None
    if weights.shape != (rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise refusal
    return weights


def big_enough(corpus: Corpus) -> Corpus:
    """The corpus, if it has enough distinct texts of each class to train on."""
    truth = corpus.labels
    require_both_classes(truth, "Training")
    keys = np.array(corpus.keys(), dtype=object)
    sarcastic, plain = len(set(keys[truth])), len(set(keys[~truth]))
    if len(set(keys)) < MIN_TEXTS or min(sarcastic, plain) < MIN_TEXTS_PER_CLASS:
        raise DeadpanError(
            f"Too few rows: of the distinct texts, {sarcastic:,} are sarcastic and {plain:,} are not. Training needs "
            f"at least {MIN_TEXTS} in all and {MIN_TEXTS_PER_CLASS} of each class, and does better with hundreds."
        )
    return corpus
