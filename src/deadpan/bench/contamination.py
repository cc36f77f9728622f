"""Whether a model, or one that it learned from, may have been trained on a benchmark's test rows."""

from collections.abc import Sequence
from pathlib import Path

from deadpan.bench.splits import corpus_files
from deadpan.corpora.catalogue import CORPORA
from deadpan.corpora.corpus import Corpus
from deadpan.corpora.overlap import overlap, text_hashes
from deadpan.errors import quoted
from deadpan.models.manifest import Fingerprint

UNKNOWN_TRAINING_DATA = "Its training data is unknown, so it may have seen these rows."

_LEAST_SHARE = 0.02  # of the test texts; unrelated corpora share a stock phrase or two
_ENOUGH_CHECKED = 5


def contamination(trained_on: Sequence[Fingerprint], test: Corpus, from_training_file: bool) -> str:
    """A sentence that gives the evidence, or "" if there is none.

    `from_training_file` says that the test rows were cut from the corpus's training file.
    """
    hashes = text_hashes(test.keys())
    names = _names_of_source(test.name, from_training_file)
    shares: dict[str, float] = {}
    namesakes = []
    for corpus in trained_on:
        found = overlap(corpus.hash_sample, hashes)
        if found.shared and found.shared >= _LEAST_SHARE * found.checked:
            shares[corpus.name] = max(found.shared / found.checked, shares.get(corpus.name, 0))
        elif found.checked < _ENOUGH_CHECKED and corpus.name in names:  # an older model keeps no hashes
            namesakes.append(corpus.name)
    if shares:
        name = max(shares, key=lambda name: shares[name])
        return f"It or an ancestor trained on {name!r}, which holds about {shares[name]:.0%} of these texts."
    if namesakes:
        return f"It or an ancestor trained on {quoted(dict.fromkeys(namesakes))}, which may hold these rows."
    return ""


def _names_of_source(corpus: str, from_training_file: bool) -> set[str]:
    """The names under which a model would have recorded the file that the test rows came from."""
    if corpus in CORPORA:
        return {corpus} if from_training_file else set()
    file = Path(corpus_files(corpus)[0 if from_training_file else -1])
    plain_name = file.name.removesuffix(".gz")
    public = {name for name, own in CORPORA.items() if Path(own.train).name == plain_name}
    if len(public) > 1:  # such as train.csv, which only its folder tells apart
        public = {file.resolve().parent.name}
    return {str(file), file.name, *public}
