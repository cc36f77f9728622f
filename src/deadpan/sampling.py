"""Choosing rows for people to label, and writing them as a sheet to fill in."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.atomic import check_writable
from deadpan.corpora.corpus import text_key
from deadpan.detector import Detector, load, model_of
from deadpan.errors import DeadpanError
from deadpan.insight.language import is_foreign
from deadpan.stats.odds import clipped_logits
from deadpan.stats.reservoir import Reservoir
from deadpan.tables.formats import STANDARD_STREAM, choose_format
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import Extended, Output, Row, Table
from deadpan.tables.writing import write_table
from deadpan.text import MAX_CHARACTERS
from deadpan.text.inputs import own_words, prepare
from deadpan.text.passages import PASSAGE_CHARACTERS

SOURCE_ROW, DRAWN = "source_row", "drawn"
AT_RANDOM, FOR_TRAINING = "at random", "for training"
MAX_SIZE = 5000

_CONTEXT = "context"
_POOL = 20_000  # rows that are scored to find the uncertain ones
_CANDIDATES_PER_PICK = 3


class Drawn(NamedTuple):
    row: int
    text: str
    context: str
    words: str  # the text as it is scored


def draw_at_random(
    table: Table, selection: TextSelection, size: int, seed: int, strip_quotes: bool, progress: Callable[[int], None]
) -> list[Drawn]:
    """From the rows that a report counts, in random order, so that any first part is a random sample too."""
    reservoir: Reservoir[Drawn] = Reservoir(size, seed)
    rows = 0

    def candidate(index: int) -> Drawn | None:
        [words] = own_words([texts[index]]) if strip_quotes else [texts[index]]
        if len(words) > MAX_CHARACTERS or not words.strip() or is_foreign(words):
            return None
        return Drawn(rows + index + 1, texts[index], contexts[index], words)

    for batch in table.batches:
        texts, contexts = selection.texts(batch), selection.contexts(batch) or [""] * len(batch)
        reservoir.offer(len(batch), candidate)
        rows += len(batch)
        progress(rows)
    if not (drawn := reservoir.items()):
        raise DeadpanError(f"None of the {rows:,} rows holds English text. Check --text-column.")
    return drawn


def pool_size(size: int) -> int:
    return max(_POOL, _CANDIDATES_PER_PICK * size)


def pick_for_training(detector: Detector, pool: list[Drawn], size: int, seed: int) -> list[Drawn]:
    """Of the distinct texts that score nearest the threshold, ones that are unlike each other."""
    pool = list({text_key(drawn.words): drawn for drawn in pool}.values())
    prepared = prepare([drawn.words for drawn in pool], [drawn.context for drawn in pool])
    logits = clipped_logits(np.append(model_of(detector).probabilities(prepared), detector.threshold))
    uncertain = np.argsort(np.abs(logits[:-1] - logits[-1]), kind="stable")[: _CANDIDATES_PER_PICK * size]
    vectors = _meanings(detector, [prepared.texts[index][:PASSAGE_CHARACTERS] for index in uncertain])
    rng = np.random.default_rng(seed)
    return [pool[uncertain[index]] for index in rng.permutation(_spread_out(vectors, size, rng))]


def _meanings(detector: Detector, passages: list[str]) -> NDArray[np.float32]:
    from deadpan.models.runtimes.encoder import EncoderRuntime

    runtime = model_of(detector).scorer.runtime
    if not isinstance(runtime, EncoderRuntime):
        return _meanings(load(), passages)
    return runtime.features(passages, [""] * len(passages))


def _spread_out(vectors: NDArray[np.float32], count: int, rng: np.random.Generator) -> list[int]:
    """The seeding of k-means++: each pick is likelier the further it lies from those before."""
    lengths = (vectors**2).sum(axis=1, dtype=np.float64)
    distances = np.full(len(vectors), 4 * lengths.max() + 1)
    picked: list[int] = []
    for _ in range(min(count, len(vectors))):
        picked.append(last := int(rng.choice(len(vectors), p=distances / distances.sum())))
        distances = np.minimum(distances, np.maximum(lengths + lengths[last] - 2 * (vectors @ vectors[last]), 1e-9))
        distances[last] = 0
    return picked


def checked_sheet_format(target: str, stated: str | None) -> str:
    """The format in which a sheet can be written to `target`."""
    format = choose_format(target, stated or ("csv" if target == STANDARD_STREAM else None), "--output-format")
    if format == "txt":
        raise DeadpanError("A sheet needs column names, which .txt lacks. Write .xlsx or .csv.")
    if target != STANDARD_STREAM:
        check_writable(Path(target))
    return format


def own_context_column(columns: Sequence[str]) -> str | None:
    """The column of contexts, if this is a sheet that `write_sheet` gave one."""
    return _CONTEXT if {SOURCE_ROW, DRAWN, _CONTEXT} <= set(columns) else None


def write_sheet(path: str, format: str, drawn: list[Drawn], how: str, with_context: bool) -> None:
    """It shows no scores, which would sway the labels."""
    columns = [SOURCE_ROW, DRAWN, *[_CONTEXT] * with_context, "text", "label"]
    write_rows(path, format, columns, ([row.row, how, *[row.context] * with_context, row.text, None] for row in drawn))


def write_rows(path: str, format: str, columns: list[str], rows: Iterable[Row]) -> None:
    """A sheet is made to be opened in a spreadsheet, so formulas are always escaped."""
    table = Table(columns).fill(rows)
    write_table(path, format, Output(table, [], (Extended(batch, []) for batch in table.batches)), True)
