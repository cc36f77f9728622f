"""A language model rereads the rows that scored highest, and its verdict becomes their flag.

Which rows those are is known only once all have been scored. So the scored batches wait in a temporary file, and
memory holds only a count for each possible probability.
"""

import pickle
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from math import ceil
from tempfile import TemporaryFile
from typing import IO, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from deadpan.llm.prompt import Answer, Question, question_about
from deadpan.scoring.record import Record, SecondOpinion
from deadpan.scoring.request import SecondOpinionRequest
from deadpan.tables.selection import TextSelection
from deadpan.tables.table import Extended

_STEPS = 1_000_000  # probabilities have six decimals
_PROBABILITIES, _FLAGS = 0, 1  # their places among the added columns


class _Cut(NamedTuple):
    """The rows above `step` are reread, and so are the first `ties` rows that have exactly that probability."""

    rows: int
    step: int
    ties: int


def _steps(extended: Extended) -> dict[int, int]:
    """By row index, each probability in millionths. Unscored rows have none."""
    probabilities = cast(list[float | None], extended.added[_PROBABILITIES])
    return {index: round(value * _STEPS) for index, value in enumerate(probabilities) if value is not None}


def _find_cut(histogram: NDArray[np.int64], share: float) -> _Cut:
    rows = ceil(round(share * int(histogram.sum()), 6))  # without rounding, 0.07 of 100 rows would be 8
    from_the_top = np.cumsum(histogram[::-1])
    place = int(np.searchsorted(from_the_top, rows))
    step = _STEPS - place
    above = int(from_the_top[place] - histogram[step])
    return _Cut(rows, step, rows - above)


def _stored_batches(file: IO[bytes]) -> Iterator[Extended]:
    end = file.seek(0, 2)
    file.seek(0)
    while file.tell() < end:
        yield pickle.load(file)  # safe, since this process wrote the file and it has no name


def _questions(
    file: IO[bytes], cut: _Cut, selection: TextSelection, strip_quotes: bool
) -> Iterator[tuple[Extended, dict[int, Question]]]:
    """Each stored batch, with a question for each of its rows that is to be reread."""
    ties_left = cut.ties
    for extended in _stored_batches(file):
        texts = selection.texts(extended.batch)
        contexts = selection.contexts(extended.batch) or [""] * len(texts)
        questions = {}
        for index, step in _steps(extended).items():
            if step == cut.step:
                ties_left -= 1
            if step > cut.step or (step == cut.step and ties_left >= 0):
                questions[index] = question_about(texts[index], contexts[index], strip_quotes)
        yield extended, questions


def with_second_opinion(
    batches: Iterable[Extended],
    request: SecondOpinionRequest,
    selection: TextSelection,
    record: Record,
    tell: Callable[[str], None],
    progress: Callable[[int, float | None], None],
) -> Iterator[Extended]:
    """The batches with one more column. Where the language model gives no label, the first flag stays.

    `record` is brought up to date once the last batch has been taken.
    """
    from deadpan.llm.labeller import open_labeller  # needs the llm extra

    counts: Counter[Answer] = Counter()
    with open_labeller(request.endpoint) as labeller, TemporaryFile() as file:
        histogram = np.zeros(_STEPS + 1, np.int64)
        for extended in batches:
            pickle.dump(extended, file)
            np.add.at(histogram, list(_steps(extended).values()), 1)
        cut = _find_cut(histogram, request.share)
        chosen = _questions(file, cut, selection, record.strip_quotes)
        tell(labeller.notice(question for _, questions in chosen for question in questions.values()))

        def show(done_in_batch: int) -> None:
            done = counts.total() + done_in_batch
            progress(done, done / cut.rows)

        first_flagged = record.flagged
        for extended, questions in _questions(file, cut, selection, record.strip_quotes):
            answers = dict(zip(questions, labeller.answers(list(questions.values()), show), strict=True))
            counts.update(answers.values())
            reread = _with_answers(extended, answers)
            record.flagged += reread.added[_FLAGS].count(True) - extended.added[_FLAGS].count(True)
            yield reread
    record.second_opinion = SecondOpinion(
        url=request.endpoint.url,
        model=request.endpoint.model,
        share=request.share,
        lowest_probability=cut.step / _STEPS,
        first_flagged=first_flagged,
        answers=dict(counts),
    )


def _with_answers(extended: Extended, answers: dict[int, Answer]) -> Extended:
    columns = [list(column) for column in extended.added]
    opinions: list[object] = [None] * len(extended.batch)
    for index, answer in answers.items():
        opinions[index] = answer.value
        if answer.label is not None:
            columns[_FLAGS][index] = answer.label
    return Extended(extended.batch, [*columns, opinions])


def is_as_requested(given: SecondOpinion | None, request: SecondOpinionRequest | None) -> bool:
    """Whether an earlier output has the second opinion that is now asked for, or like the request has none."""
    if given is None or request is None:
        return given is None and request is None
    return (given.share, given.url, given.model) == (request.share, request.endpoint.url, request.endpoint.model)
