"""A mixture of corpora, as a training configuration describes it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from deadpan.corpora.corpus import Corpus, TrainingData, prepare_labelled, text_key
from deadpan.errors import DeadpanError
from deadpan.stats.splits import stable_fraction
from deadpan.tables.columns import find_column
from deadpan.tables.reading import open_table
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import ReadOptions
from deadpan.tables.values import to_text
from deadpan.text.normalise import normalise
from deadpan.text.passages import sentences


class Part(Struct, frozen=True, forbid_unknown_fields=True):
    """One corpus of a mixture. docs/training.md explains the fields."""

    name: str
    file: str
    text: str = "text"
    context: str | None = None
    label: str | None = None
    rephrase: str | None = None
    where: dict[str, list[str]] = {}
    format: str | None = None
    columns: list[str] = []
    literal_quotes: bool = False
    sentences: bool = False
    rows: Annotated[int, Meta(gt=0)] | None = None
    weight: Annotated[float, Meta(gt=0)] = 1.0
    holdout: Annotated[float, Meta(ge=0, lt=1)] = 0.0
    credit: str = ""


class Mixture(Struct, frozen=True, forbid_unknown_fields=True):
    train: Annotated[list[Part], Meta(min_length=1)]
    development: list[Part] = []
    exclude: list[str] = []
    notes: str = ""
    unlabelled: list[Part] = []


class _Loaded(Struct):
    corpus: Corpus
    raw_texts: list[str]
    rephrases: list[str]


def _load(folder: Path, part: Part) -> _Loaded:
    options = ReadOptions(
        format=part.format, literal_quotes=part.literal_quotes, column_names=part.columns, text_columns=[part.text]
    )
    with open_table(str(folder / part.file), options) as (table, _):
        selection = TextSelection(table.columns, [part.text], part.context)
        batches = list(table.batches)

    def column(name: str | None, otherwise: str = "") -> list[str]:
        if name is None:
            return [otherwise] * sum(map(len, batches))
        index = find_column(table.columns, name, f"corpus {part.name!r}")
        return [to_text(value) for batch in batches for value in batch.column(index)]

    texts = [text for batch in batches for text in selection.texts(batch)]
    contexts = [context for batch in batches for context in selection.contexts(batch) or [""] * len(batch)]
    for name, allowed in part.where.items():
        texts = [text if value in allowed else "" for text, value in zip(texts, column(name), strict=True)]
    prepared, labels = prepare_labelled(texts, column(part.label, otherwise="0"), contexts)
    rephrases = column(part.rephrase)
    return _Loaded(
        Corpus(part.name, prepared.texts, prepared.contexts, labels, part.weight, part.credit),
        [texts[position] for position in prepared.positions],
        [normalise(rephrases[position]).text for position in prepared.positions],
    )


def _keys(loaded: _Loaded) -> set[str]:
    return {*loaded.corpus.keys(), *map(text_key, loaded.raw_texts)}


def _with_sincere(corpus: Corpus, texts: list[str]) -> Corpus:
    return replace(
        corpus,
        texts=corpus.texts + texts,
        contexts=corpus.contexts + [""] * len(texts),
        labels=np.append(corpus.labels, np.zeros(len(texts), dtype=bool)),
    )


def _in_sentences(corpus: Corpus) -> Corpus:
    pieces = [(row, sentence) for row, text in enumerate(corpus.texts) for sentence in sentences(text)]
    return replace(corpus.take(row for row, _ in pieces), texts=[sentence for _, sentence in pieces])


def _held_out(loaded: _Loaded, share: float) -> list[int]:
    # Replies to one context go to one side.
    pairs = zip(loaded.corpus.texts, loaded.corpus.contexts, strict=True)
    return [row for row, (text, context) in enumerate(pairs) if stable_fraction(text_key(context or text)) < share]


def _training_rows(part: Part, loaded: _Loaded, banned: set[str], seed: int) -> Corpus:
    pairs = zip(loaded.corpus.keys(), loaded.raw_texts, strict=True)
    kept = [row for row, (key, raw) in enumerate(pairs) if key not in banned and text_key(raw) not in banned]
    corpus = _with_sincere(loaded.corpus.take(kept), [loaded.rephrases[row] for row in kept if loaded.rephrases[row]])
    if part.sentences:
        corpus = _in_sentences(corpus)
    allowed = [row for row, key in enumerate(corpus.keys()) if key and key not in banned]
    if not allowed:
        raise DeadpanError(f"Corpus {part.name!r} has no rows left to train on. Check its entry, and `exclude`.")
    return corpus.take(np.sort(np.random.default_rng(seed).permutation(allowed)[: part.rows]))


def load_mixture(folder: Path, mixture: Mixture, seed: int) -> TrainingData:
    """No text of a development set, a holdout or an excluded file is left among the training rows."""
    if not folder.is_dir():
        raise DeadpanError(f"{folder} is not a folder. This configuration reads its corpora from one.")
    banned: set[str] = set()
    for pattern in mixture.exclude:
        if not (paths := sorted(folder.glob(pattern))):
            raise DeadpanError(f"Nothing in {folder} matches {pattern!r}, which the configuration excludes.")
        for path in paths:
            banned |= _keys(_load(folder, Part(path.name, str(path.relative_to(folder)))))
    held_out = []
    for part in mixture.development:
        loaded = _load(folder, part)
        banned |= _keys(loaded)
        held_out.append(loaded.corpus)
    sources = [(part, _load(folder, part)) for part in mixture.train]
    for part, loaded in sources:
        if rows := _held_out(loaded, part.holdout):
            held_out.append(replace(loaded.corpus.take(rows), weight=1.0))
            banned.update(held_out[-1].keys())
    train = [_training_rows(part, loaded, banned, seed) for part, loaded in sources]
    banned.update(key for corpus in train for key in corpus.keys())  # noqa: SIM118
    unlabelled = [_training_rows(part, _load(folder, part), banned, seed) for part in mixture.unlabelled]
    return TrainingData(train, held_out, unlabelled)
