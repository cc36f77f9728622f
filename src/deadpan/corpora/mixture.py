"""From the description of a mixture to its training, development and unlabelled rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from deadpan.corpora.corpus import Annotation, Corpus, TrainingData, text_key
from deadpan.corpora.padding import Padder
from deadpan.corpora.part_reading import LoadedPart, load_part
from deadpan.corpora.parts import Mixture, Part
from deadpan.errors import DeadpanError, quoted
from deadpan.stats.splits import stable_fraction
from deadpan.text.passages import sentences

_UNSURE = 0.5


def _keys(loaded: LoadedPart) -> set[str]:
    return {*loaded.corpus.keys(), *map(text_key, loaded.raw_texts)}


def _in_sentences(corpus: Corpus) -> Corpus:
    pieces = [(row, sentence) for row, text in enumerate(corpus.texts) for sentence in sentences(text)]
    taken = corpus.take(row for row, _ in pieces)
    annotations = [Annotation(annotation.share) for annotation in taken.annotations]  # the rest was of the whole text
    return replace(taken, texts=[sentence for _, sentence in pieces], annotations=annotations)


def _held_out(corpus: Corpus, share: float) -> list[int]:
    """Replies to one context go to one side. Rows whose readers were unsure can't be judged, so they stay."""
    if not share:
        return []
    return [
        row
        for row, (text, context) in enumerate(zip(corpus.texts, corpus.contexts, strict=True))
        if stable_fraction(text_key(context or text)) < share and corpus.annotations[row].share != _UNSURE
    ]


def _without(corpus: Corpus, banned: set[str]) -> list[int]:
    return [row for row, key in enumerate(corpus.keys()) if key and key not in banned]


def _training_rows(part: Part, loaded: LoadedPart, banned: set[str], seed: int) -> Corpus:
    pairs = zip(loaded.corpus.keys(), loaded.raw_texts, strict=True)
    kept = [row for row, (key, raw) in enumerate(pairs) if key not in banned and text_key(raw) not in banned]
    rephrases = [(loaded.rephrases[row], Annotation(0.0)) for row in kept if loaded.rephrases[row]]
    corpus = loaded.corpus.take(kept).with_rows(rephrases)
    if part.sentences:
        corpus = _in_sentences(corpus)
    allowed = _without(corpus, banned)
    if not allowed:
        raise DeadpanError(f"Corpus {part.name!r} has no rows left to train on. Check its entry, and `exclude`.")
    rows = np.sort(np.random.default_rng(seed).permutation(allowed)[: part.rows])
    return corpus.take(np.repeat(rows, np.where(corpus.labels[rows], part.sarcastic_copies, 1)))


def _named(names: Sequence[str], corpora: Sequence[Corpus]) -> list[Corpus]:
    by_name = {corpus.name: corpus for corpus in corpora}
    unknown = [name for name in names if name not in by_name]
    if unknown:
        raise DeadpanError(f"The mixture names {quoted(unknown)}, but its corpora are {quoted(list(by_name))}.")
    return [by_name[name] for name in names]


def load_mixture(folder: Path, mixture: Mixture, seed: int, kept_out: Iterable[str] = ()) -> TrainingData:
    """No text of a development set, a holdout, an excluded file or `kept_out` is left among the training rows."""
    if not folder.is_dir():
        raise DeadpanError(f"{folder} is not a folder. This configuration reads its corpora from one.")
    banned = set(map(text_key, kept_out))
    for pattern in mixture.exclude:
        paths = sorted(folder.glob(pattern))
        if not paths:
            raise DeadpanError(f"Nothing in {folder} matches {pattern!r}, which the configuration excludes.")
        for path in paths:
            banned |= _keys(load_part(path.parent, Part(path.name, path.name)))
    development = []
    for part in mixture.development:
        loaded = load_part(folder, part)
        banned |= _keys(loaded)
        development.append(loaded.corpus)
    sources = [(part, load_part(folder, part)) for part in mixture.train]
    for part, loaded in sources:
        rows = _held_out(loaded.corpus, part.holdout)
        if rows:
            development.append(replace(loaded.corpus.take(rows), weight=1.0))
            banned.update(development[-1].keys())

    train = [_training_rows(part, loaded, banned, seed) for part, loaded in sources]
    banned.update(key for corpus in train for key in corpus.keys())  # noqa: SIM118
    unlabelled = [_training_rows(part, load_part(folder, part), banned, seed) for part in mixture.unlabelled]
    rng = np.random.default_rng(seed)
    padder = Padder(_named(mixture.padding, train))
    train = [
        padder.with_padded_copies(corpus, part.padded, rng) if part.padded else corpus
        for part, corpus in zip(mixture.train, train, strict=True)
    ]
    return TrainingData(train, development, unlabelled)
