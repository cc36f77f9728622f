"""A corpus's training and test rows: its official split where it has one."""

from dataclasses import replace
from functools import cache
from math import isnan
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deadpan.corpora.catalogue import CORPORA, how_to_get, locate
from deadpan.corpora.corpus import Corpus, TrainingData, text_key
from deadpan.corpora.files import read_labelled
from deadpan.corpora.labels import require_both_classes
from deadpan.errors import DeadpanError
from deadpan.features.metadata import Metadata
from deadpan.tables.table import ReadOptions
from deadpan.text.normalise import normalise

_SEED = 42  # apart from any recipe's, so that all systems get the same rows


class Source(NamedTuple):
    """Where named corpora lie, and how to read a user's own files."""

    folder: Path
    reading: ReadOptions = ReadOptions()
    context_column: str | None = None
    label_column: str | None = None


class Split(NamedTuple):
    train: Corpus
    test: Corpus


def _read(path: str, name: str, source: Source) -> Corpus:
    file = read_labelled(path, source.reading, source.context_column, source.label_column)
    has_metadata = set(Metadata._fields) <= {column.lower() for column in file.table.columns}
    corpus = file.corpus(name, file.metadata() if has_metadata else ())
    require_both_classes(corpus.labels, f"A benchmark on {path}")
    return corpus


def _public_file(name: str, file: str, folder: Path) -> str:
    if not (path := locate(folder, file)):
        raise DeadpanError(f"{folder / file} is missing. {how_to_get(name, folder)}")
    return str(path)


def _held_out(corpus: Corpus) -> Split:
    [train], [test] = (data := TrainingData([corpus]).with_development(_SEED)).train, data.development
    return Split(train, test)


class Splits:
    def __init__(self, source: Source) -> None:
        self._source = source
        self.of = cache(self._load)

    def _load(self, name: str, complete_rows: bool) -> Split:
        """`name` is a public corpus, a file, or a training and a test file with a comma between them."""
        source, credit = self._source, ""
        if public := CORPORA.get(name):
            paths = [_public_file(name, file, source.folder) for file in (public.train, public.test) if file]
            source, credit = Source(source.folder, context_column=public.context), public.credit
        elif Path(name).is_file() or name.count(",") == 1:
            paths = [name] if Path(name).is_file() else name.split(",")
        else:
            raise DeadpanError(f"{name!r} is neither a file nor one of the corpora: {', '.join(CORPORA)}.")
        train, *test = (replace(_read(path, name, source), credit=credit) for path in paths)
        if complete_rows:
            complete = [row for row, own in enumerate(train.metadata) if own.author and not isnan(own.ups)]
            if not complete:
                raise DeadpanError(f"No training row of {name} has all of the columns {', '.join(Metadata._fields)}.")
            return _held_out(train.take(complete))
        return Split(train, test[0]) if test else _held_out(train)

    def kinds(self, name: str, test: Corpus) -> dict[str, list[int]]:
        """The sarcastic test rows of each kind of irony, where a corpus tells them."""
        public = CORPORA.get(name)
        if not public or not public.kinds or not (path := locate(self._source.folder, public.kinds)):
            return {}
        file = read_labelled(str(path), ReadOptions(), None, "sarcasm")
        keys = [text_key(normalise(text).text) for text in file.texts]
        kinds = {}
        for kind in file.table.columns[1:]:
            marked = {key for key, cell in zip(keys, file.column(kind, "the kinds"), strict=True) if cell == "1"}
            kinds[kind] = [row for row, key in enumerate(test.keys()) if key in marked and test.labels[row]]
        return kinds


def reduced(corpus: Corpus, rows: int | None) -> Corpus:
    """A random part with the same share of sarcasm. A smaller part lies within a larger."""
    if rows is None or rows >= len(corpus):
        return corpus
    order = np.random.default_rng(_SEED).permutation(len(corpus))
    sarcastic = min(max(round(rows * corpus.labels.mean()), 1), rows - 1)
    chosen = np.append(order[corpus.labels[order]][:sarcastic], order[~corpus.labels[order]][: rows - sarcastic])
    return corpus.take(np.sort(chosen).tolist())


def without_copies(train: Corpus, tests: list[Corpus]) -> Corpus:
    banned = {key for test in tests for key in test.keys()}  # noqa: SIM118
    return train.take(row for row, key in enumerate(train.keys()) if key not in banned)
