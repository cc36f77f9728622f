"""A corpus's training and test rows: its official split where it has one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import isnan
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import numpy as np

from deadpan.corpora.catalogue import CORPORA, how_to_get, locate
from deadpan.corpora.corpus import Corpus, TrainingData, prepare_labelled, text_key
from deadpan.corpora.files import read_labelled
from deadpan.corpora.labels import require_both_classes
from deadpan.errors import DeadpanError
from deadpan.features.metadata import Metadata
from deadpan.tables.table import ReadOptions
from deadpan.text.normalise import normalise, tag_spans
from deadpan.text.pipelines import PIPELINES, RAW_TEXT

_SEED = 42  # apart from any recipe's, so that all systems get the same rows

AnyCorpus = TypeVar("AnyCorpus", bound=Corpus)


class CorpusOptions(NamedTuple):
    """Where named corpora lie, and how to read a user's own files."""

    folder: Path
    reading: ReadOptions = ReadOptions()
    context_column: str | None = None
    label_column: str | None = None


@dataclass(frozen=True)
class RawCorpus(Corpus):
    """A corpus that keeps its texts as they were written too, for models that have their own preprocessing."""

    raw_texts: Sequence[str] = ()

    def take(self, rows: Iterable[int]) -> "RawCorpus":
        rows = list(rows)
        taken = cast(RawCorpus, super().take(rows))
        return replace(taken, raw_texts=[self.raw_texts[row] for row in rows])

    def untagged_raw_texts(self) -> list[str]:
        """Without tags such as #sarcasm, which would give the label away, and which no other system sees."""
        untagged = []
        for text in self.raw_texts:
            for start, end in reversed(tag_spans(text)):
                text = text[:start].rstrip(" ") + text[end:]
            untagged.append(PIPELINES[RAW_TEXT].normalise(text).text)
        return untagged


class Split(NamedTuple):
    train: Corpus
    test: RawCorpus


def _read(path: str, name: str, options: CorpusOptions) -> RawCorpus:
    file = read_labelled(path, options.reading, options.context_column, options.label_column)
    prepared, labels = prepare_labelled(file.texts, file.labels, file.contexts)
    require_both_classes(labels, f"A benchmark on {path}")
    metadata: Sequence[Metadata] = ()
    if set(Metadata._fields) <= {column.lower() for column in file.table.columns}:
        every_row = file.metadata()
        metadata = [every_row[position] for position in prepared.positions]
    return RawCorpus(name, prepared.texts, prepared.contexts, labels, metadata=metadata, raw_texts=prepared.originals)


def _hold_out_a_fifth(corpus: RawCorpus) -> Split:
    data = TrainingData([corpus]).with_development(_SEED)
    [train], [test] = data.train, data.development
    assert isinstance(test, RawCorpus)
    return Split(train, test)


def corpus_files(name: str) -> list[str]:
    """Its training file, and its test file if it has one. Those of a public corpus are relative to their folder."""
    if name in CORPORA:
        return [file for file in (CORPORA[name].train, CORPORA[name].test) if file]
    if Path(name).is_file():
        return [name]
    if name.count(",") == 1:
        return name.split(",")
    raise DeadpanError(f"{name!r} is neither a file nor one of the corpora: {', '.join(CORPORA)}.")


class Splits:
    """Reads each corpus once. A name is a public corpus, a file, or TRAIN,TEST files."""

    def __init__(self, options: CorpusOptions) -> None:
        self._options = options
        self._file = cache(self._read_file)
        self.of = cache(self._split)

    def _read_file(self, name: str, file: str) -> RawCorpus:
        if name not in CORPORA:
            return _read(file, name, self._options)
        public, folder = CORPORA[name], self._options.folder
        path = locate(folder, file)
        if not path:
            raise DeadpanError(f"{folder / file} is missing. {how_to_get(name, folder)}")
        corpus = _read(str(path), name, CorpusOptions(folder, context_column=public.context))
        return replace(corpus, credit=public.credit)

    def _split(self, name: str, complete_rows: bool) -> Split:
        train, *test = (self._file(name, file) for file in corpus_files(name))
        if complete_rows:
            complete = [row for row, own in enumerate(train.metadata) if own.author and not isnan(own.ups)]
            if not complete:
                raise DeadpanError(f"No training row of {name} has all of the columns {', '.join(Metadata._fields)}.")
            return _hold_out_a_fifth(train.take(complete))
        return Split(train, test[0]) if test else _hold_out_a_fifth(train)

    def test_only(self, name: str) -> RawCorpus:
        """The test rows of a corpus that nothing trains on: its test file, or else all of it."""
        return self._file(name, corpus_files(name)[-1])

    def kinds(self, name: str, test: Corpus) -> dict[str, list[int]]:
        """The sarcastic test rows of each kind of irony, where a corpus tells them."""
        kinds_file = CORPORA[name].kinds if name in CORPORA else None
        path = kinds_file and locate(self._options.folder, kinds_file)
        if not path:
            return {}
        file = read_labelled(str(path), ReadOptions(), None, "sarcasm")
        keys = [text_key(normalise(text).text) for text in file.texts]
        kinds = {}
        for kind in file.table.columns[1:]:
            marked = {key for key, cell in zip(keys, file.column(kind, "the kinds"), strict=True) if cell == "1"}
            kinds[kind] = [row for row, key in enumerate(test.keys()) if key in marked and test.labels[row]]
        return kinds


def reduced(corpus: AnyCorpus, rows: int | None) -> AnyCorpus:
    """A random part with the same share of sarcasm. A smaller part lies within a larger."""
    if rows is None or rows >= len(corpus):
        return corpus
    order = np.random.default_rng(_SEED).permutation(len(corpus))
    sarcastic = min(max(round(rows * corpus.labels.mean()), 1), rows - 1)
    chosen = np.append(order[corpus.labels[order]][:sarcastic], order[~corpus.labels[order]][: rows - sarcastic])
    return cast(AnyCorpus, corpus.take(np.sort(chosen).tolist()))


def without_copies(train: Corpus, tests: Iterable[Corpus]) -> Corpus:
    """The training rows that repeat no test text."""
    banned = {key for test in tests for key in test.keys()}  # noqa: SIM118
    return train.take(row for row, key in enumerate(train.keys()) if key not in banned)
