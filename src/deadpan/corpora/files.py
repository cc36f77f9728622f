"""Reading labelled rows from a user's file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import nan

from deadpan.corpora.corpus import Corpus, prepare_labelled
from deadpan.corpora.labels import apply_sarcastic_label, find_label_column
from deadpan.corpora.layouts import open_corpus, usual_label
from deadpan.features.metadata import Metadata
from deadpan.tables.columns import find_column
from deadpan.tables.numbers import to_number
from deadpan.tables.selection import TextSelection, select_texts
from deadpan.tables.table import ReadOptions, Table
from deadpan.tables.values import to_text


@dataclass
class LabelledFile:
    table: Table
    selection: TextSelection
    label_name: str
    texts: list[str] = field(default_factory=list)
    contexts: list[str] = field(default_factory=list)
    labels: list[object] = field(default_factory=list)
    others: dict[int, list[str]] = field(default_factory=dict)  # every other column, by its index

    def column(self, name: str, purpose: str) -> list[str]:
        index = find_column(self.table.columns, name, purpose)
        own = self.labels if self.table.columns[index] == self.label_name else self.contexts
        return self.others.get(index) or list(map(to_text, self.texts if index in self.selection.text_indices else own))

    def metadata(self) -> list[Metadata]:
        ups, downs, authors, subreddits = (self.column(name, "the setting metadata") for name in Metadata._fields)

        def votes(cells: list[str], name: str) -> list[float]:
            numbers = (to_number(cell, name, row) for row, cell in enumerate(cells, 1))
            return [nan if number is None else number for number in numbers]

        return list(map(Metadata, votes(ups, "ups"), votes(downs, "downs"), authors, subreddits))

    def corpus(self, name: str, metadata: Sequence[Metadata] = (), sampling_weights: Sequence[float] = ()) -> Corpus:
        prepared, labels = prepare_labelled(self.texts, self.labels, self.contexts)
        kept = metadata and [metadata[position] for position in prepared.positions]
        weights = sampling_weights and [sampling_weights[position] for position in prepared.positions]
        return Corpus(name, prepared.texts, prepared.contexts, labels, metadata=kept, sampling_weights=weights)


def read_labelled(
    path: str, options: ReadOptions, context_column: str | None, label_column: str | None
) -> LabelledFile:
    with open_corpus(path, options) as table:
        selection = select_texts(table, options.text_columns, context_column)
        label_index = find_label_column(table.columns, label_column or usual_label(table.columns))
        file = LabelledFile(table, selection, table.columns[label_index])
        taken = {label_index, selection.context_index, *selection.text_indices}
        file.others = {index: [] for index in range(len(table.columns)) if index not in taken}
        for batch in table.batches:
            file.texts += selection.texts(batch)
            file.contexts += selection.contexts(batch) or [""] * len(batch)
            file.labels += batch.column(label_index)
            for index, cells in file.others.items():
                cells += map(to_text, batch.column(index))
    file.labels = apply_sarcastic_label(file.labels, options.sarcastic_label)
    return file
