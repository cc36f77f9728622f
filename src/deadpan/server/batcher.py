"""Scoring concurrent requests together, off the event loop."""

import asyncio
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple

from deadpan.detector import Detector, Prediction, adjusted
from deadpan.server.responses import busy

# Work is counted in characters.
_SMALL_REQUEST = 5_000
_BATCH = 20_000
_PER_TEXT = 20
_EXPLAINING = 20 * 400  # the most deletions, of the longest passage
_LARGE_SHARE_OF_QUEUE = 16


class Options(NamedTuple):
    explain: bool
    sentiment: bool
    strip_quotes: bool
    threshold: float | None = None
    base_rate: float | None = None


@dataclass
class Work:
    texts: list[str | None]
    contexts: list[str | None]
    options: Options
    answer: asyncio.Future[list[Prediction]]
    predictions: list[Prediction] = field(default_factory=list)

    def cost(self, index: int) -> int:
        length = len(self.texts[index] or "") + min(len(self.contexts[index] or ""), 240)
        return _PER_TEXT + length + self.options.explain * min(20 * length, _EXPLAINING)

    def next_slice(self, budget: int) -> tuple[slice, int]:
        """At least one text, and as many more as the budget allows, with their cost."""
        start = end = len(self.predictions)
        spent = 0
        while end < len(self.texts) and spent < budget:
            spent += self.cost(end)
            end += 1
        return slice(start, end), spent


class _Lane:
    """A queue with a thread of its own. An unfinished request goes to the back, so large ones take turns."""

    def __init__(self, detector: Detector, capacity: int, merge: bool, observe: Callable[[int], None]) -> None:
        self._detector = detector
        self._capacity = capacity
        self._merge = merge
        self._observe = observe
        self._waiting: deque[Work] = deque()
        self._thread = ThreadPoolExecutor(1)
        self._task: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._waiting)

    def submit(self, work: Work) -> None:
        if len(self._waiting) >= self._capacity:
            raise busy("The queue is full.")
        self._waiting.append(work)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())

    def _next_batch(self) -> list[tuple[Work, slice]]:
        batch: list[tuple[Work, slice]] = []
        budget = _BATCH
        while self._waiting and budget > 0 and (self._merge or not batch):
            work = self._waiting.popleft()
            if not work.answer.done():  # else its client has gone
                part, spent = work.next_slice(budget)
                batch.append((work, part))
                budget -= spent
        return batch

    def _score(self, batch: list[tuple[Work, slice]]) -> None:
        for options in {work.options for work, _ in batch}:
            alike = [(work, part) for work, part in batch if work.options == options]
            texts = [text for work, part in alike for text in work.texts[part]]
            contexts = [context for work, part in alike for context in work.contexts[part]]
            self._observe(len(texts))
            explain, sentiment, strip_quotes, threshold, base_rate = options
            detector = adjusted(self._detector, threshold, base_rate)
            scored = iter(detector.predict(texts, contexts, explain, sentiment, strip_quotes=strip_quotes))
            for work, part in alike:
                work.predictions += [next(scored) for _ in work.texts[part]]

    async def _drain(self) -> None:
        while batch := self._next_batch():
            failure = await _outcome(asyncio.get_running_loop().run_in_executor(self._thread, self._score, batch))
            for work, _ in batch:
                if work.answer.done():
                    continue
                if failure:
                    work.answer.set_exception(failure)
                elif len(work.predictions) == len(work.texts):
                    work.answer.set_result(work.predictions)
                else:
                    self._waiting.append(work)


async def _outcome(running: asyncio.Future[None]) -> Exception | None:
    try:
        await running
    except Exception as error:  # it is raised in the requests that wait for it
        return error
    return None


class Batcher:
    """Small requests have a lane to themselves, since even one text of a large request can take a second."""

    def __init__(self, detector: Detector, max_queue: int, merge: bool, observe: Callable[[int], None]) -> None:
        self._small = _Lane(detector, max_queue, merge, observe)
        self._large = _Lane(detector, max(max_queue // _LARGE_SHARE_OF_QUEUE, 1), merge, observe)

    def __len__(self) -> int:
        return len(self._small) + len(self._large)

    def submit(self, texts: list[str | None], contexts: list[str | None], options: Options) -> tuple[Work, bool]:
        """Also tells whether the request is large. Cancel its answer to drop what is left of it."""
        work = Work(texts, contexts, options, asyncio.get_running_loop().create_future())
        large = work.next_slice(_SMALL_REQUEST)[1] >= _SMALL_REQUEST
        (self._large if large else self._small).submit(work)
        return work, large
