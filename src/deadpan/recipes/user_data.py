"""Training on a user's own labelled rows."""

from collections.abc import Iterable

import numpy as np

from deadpan.corpora.corpus import Corpus, prepare_labelled
from deadpan.corpora.labels import require_both_classes
from deadpan.errors import DeadpanError

MIN_TEXTS = 20
MIN_TEXTS_PER_CLASS = 3


def corpus_of(
    name: str, texts: Iterable[object], labels: Iterable[object], contexts: Iterable[object] | None
) -> Corpus:
    prepared, truth = prepare_labelled(texts, labels, contexts)
    return big_enough(Corpus(name, prepared.texts, prepared.contexts, truth))


def big_enough(corpus: Corpus) -> Corpus:
    require_both_classes(truth := corpus.labels, "Training")
    keys = np.array(corpus.keys(), dtype=object)
    sarcastic, plain = len(set(keys[truth])), len(set(keys[~truth]))
    if len(set(keys)) < MIN_TEXTS or min(sarcastic, plain) < MIN_TEXTS_PER_CLASS:
        raise DeadpanError(
            f"Too few rows: of the distinct texts, {sarcastic:,} are sarcastic and {plain:,} are not. Training needs "
            f"at least {MIN_TEXTS} in all and {MIN_TEXTS_PER_CLASS} of each class, and does better with hundreds."
        )
    return corpus
