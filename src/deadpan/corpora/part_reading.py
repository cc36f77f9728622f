"""Reading one corpus of a mixture, with the labels and sentences that Deadpan keeps for it by hash."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from deadpan.corpora.catalogue import locate
from deadpan.corpora.corpus import Annotation, Corpus
from deadpan.corpora.labels import parse_labels
from deadpan.corpora.parts import Part
from deadpan.errors import DeadpanError
from deadpan.tables.columns import find_column
from deadpan.tables.reading import open_table
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import ReadOptions
from deadpan.tables.values import to_text
from deadpan.text.inputs import prepare
from deadpan.text.normalise import normalise, normalise_with_origins
from deadpan.text.rules import Span

_POLARITIES = {"positive": 1.0, "neutral": 0.0, "negative": -1.0, "": math.nan}


class LoadedPart(NamedTuple):
    corpus: Corpus
    raw_texts: list[str]  # as the file has them, before normalising and before any sentence is added
    rephrases: list[str]


class _Row(NamedTuple):
    source_text: str
    text: str
    context: str
    rephrase: str
    annotation: Annotation  # its spans are positions in `text`


def text_hash(text: str) -> str:
    """How the files of labels and added sentences name a public text without holding it."""
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def files_matching(folder: Path, pattern: str) -> list[Path]:
    """The file, gzipped or not, or else those that match a pattern in its last part."""
    path = folder / pattern.removesuffix(".gz")
    found = locate(path.parent, path.name)
    paths = [found] if found else sorted(path.parent.glob(Path(pattern).name))
    if not paths:
        raise DeadpanError(
            f"{folder / pattern} is missing. To see where each file comes from, run: deadpan data --mixture MIXTURE"
        )
    return paths


def _columns(path: Path, part: Part, names: list[str | None]) -> list[list[str]]:
    """The texts, the contexts, then the named columns. Where a name is None, the column is blank."""
    options = ReadOptions(
        format=part.format, literal_quotes=part.literal_quotes, column_names=part.columns, text_columns=[part.text]
    )
    with open_table(str(path), options) as (table, _):
        selection = TextSelection(table.columns, [part.text], part.context)
        batches = list(table.batches)
    texts = [text for batch in batches for text in selection.texts(batch)]
    columns = [texts, [context for batch in batches for context in selection.contexts(batch) or [""] * len(batch)]]
    for name in names:
        if name is None:
            columns.append([""] * len(texts))
        else:
            index = find_column(table.columns, name, f"corpus {part.name!r}")
            columns.append([to_text(value) for batch in batches for value in batch.column(index)])
    return columns


def _by_hash(pattern: str | None, *names: str) -> dict[str, list[tuple[str, ...]]]:
    found = defaultdict(list)
    for path in files_matching(Path(), pattern) if pattern else []:
        keys, _, *columns = _columns(path, Part(path.name, path.name, text="key"), list(names))
        for key, *values in zip(keys, *columns, strict=True):
            found[key].append(tuple(values))
    return dict(found)


def _spans(cell: str) -> tuple[Span, ...]:
    """From the form "0-12 40-61"."""
    return tuple((int(start), int(end)) for start, end in (span.split("-") for span in cell.split()))


def _sentiment(cell: str, part: Part) -> float:
    if cell.lower() in _POLARITIES:
        return _POLARITIES[cell.lower()]
    lowest, highest = part.sentiment_range
    return min(max(2 * (float(cell) - lowest) / (highest - lowest) - 1, -1.0), 1.0)


def _rows(path: Path, part: Part) -> Iterator[_Row]:
    names = [part.share or part.label, part.sentiment, part.spans, part.rephrase, *part.where]
    texts, contexts, verdicts, sentiments, spans, rephrases, *filters = _columns(path, part, names)
    shares: list[float | None] = [0.0] * len(texts)
    if part.share:
        shares = [float(cell) if cell else None for cell in verdicts]
    elif part.label:
        shares = list(parse_labels(verdicts))
    for row, (text, share) in enumerate(zip(texts, shares, strict=True)):
        wanted = all(column[row] in allowed for column, allowed in zip(filters, part.where.values(), strict=True))
        if wanted and share is not None:
            annotation = Annotation(float(share), _sentiment(sentiments[row], part), _spans(spans[row]))
            yield _Row(text, text, contexts[row], rephrases[row], annotation)


def _relabelled(row: _Row, labels: list[tuple[str, ...]], part: Part) -> _Row:
    """A further reading counts as much as a column of earlier ones, and overrules a plain or presumed label."""
    for share, spans in labels[:1]:
        mean = (float(share) + row.annotation.share) / 2 if part.share else float(share)
        return row._replace(annotation=row.annotation._replace(share=mean, spans=_spans(spans)))
    return row


def _with_sentence(row: _Row, position: str, sentence: str, label: str) -> _Row:
    before, after = row.text[: int(position)].rstrip(), row.text[int(position) :].lstrip()
    start = len(before) + 1
    spans = ((start, start + len(sentence)),) if label == "1" else ()
    annotation = Annotation(float(label), math.nan, spans)
    return row._replace(text=f"{before} {sentence} {after}", annotation=annotation)


def _normalised_annotation(row: _Row, part: Part) -> Annotation:
    annotation = row.annotation
    if annotation.share > 0.5 and part.sarcastic_sentiment is not None:
        annotation = annotation._replace(sentiment=part.sarcastic_sentiment)
    if not annotation.spans:
        return annotation
    _, origins = normalise_with_origins(row.text)
    inside = [
        [at for at, (origin, _) in enumerate(origins) if start <= origin < end] for start, end in annotation.spans
    ]
    return annotation._replace(spans=tuple((own[0], own[-1] + 1) for own in inside if own))


def load_part(folder: Path, part: Part) -> LoadedPart:
    """The rows that the part asks for, normalised."""
    try:
        rows = [row for path in files_matching(folder, part.file) for row in _rows(path, part)]
        if part.hashed_labels:
            labels = _by_hash(part.hashed_labels, "share", "spans")
            rows = [row for row in rows if not part.only_hashed or text_hash(row.text) in labels]
            rows = [_relabelled(row, labels.get(text_hash(row.text), []), part) for row in rows]
        if part.added_sentences:
            added = _by_hash(part.added_sentences, "position", "sentence", "label")
            rows = [_with_sentence(row, *own) for row in rows for own in added.pop(text_hash(row.text), [])]
    except DeadpanError:
        raise
    except ValueError as error:
        raise DeadpanError(
            f"Corpus {part.name!r} has a share, sentiment or span that can't be read: {error}."
        ) from error
    prepared = prepare([row.text for row in rows], [row.context for row in rows])
    rows = [rows[position] for position in prepared.positions]
    annotations = [_normalised_annotation(row, part) for row in rows]
    corpus = Corpus(
        part.name,
        prepared.texts,
        prepared.contexts,
        np.array([annotation.share > 0.5 for annotation in annotations], dtype=bool),
        part.weight,
        part.credit,
        annotations=annotations,
        base_rate=part.base_rate,
    )
    return LoadedPart(corpus, [row.source_text for row in rows], [normalise(row.rephrase).text for row in rows])
