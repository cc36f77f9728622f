"""Many questions to a language model: said beforehand, sent a few at a time, and never sent twice."""

import asyncio
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from deadpan.errors import TemporaryError
from deadpan.llm.client import ChatClient
from deadpan.llm.endpoint import Endpoint
from deadpan.llm.prompt import VERDICTS, Answer, Question
from deadpan.llm.verdict_cache import VerdictCache, open_verdict_cache

# If this many questions fail before any has had a verdict, the server or model is at fault and not the texts.
_FAILURES_BEFORE_GIVING_UP = 20


class Labeller:
    def __init__(self, endpoint: Endpoint, cache: VerdictCache) -> None:
        self._endpoint = endpoint
        self._cache = cache
        self._client = ChatClient(endpoint)
        self._failures = 0
        self._has_had_a_verdict = False

    def notice(self, questions: Iterable[Question]) -> str:
        """What asking these would send, and where. A text that is repeated is counted each time, but sent once."""
        texts = tokens = cached = 0
        for question in questions:
            if self._cache.get(question):
                cached += 1
            elif not question.too_long:
                texts += 1
                tokens += question.estimated_tokens()
        self._has_had_a_verdict |= cached > 0
        url = self._endpoint.url
        if self._endpoint.on_this_machine:
            route = "on this machine"
        else:
            route = "off this machine" if url.lower().startswith("https") else "off this machine and unencrypted"
        noun = "text" if texts == 1 else "texts"
        sending = f"Sending {texts:,} {noun}, about {tokens:,} tokens, to {self._endpoint.model} at {url} ({route})."
        return f"{sending} Verdicts kept from earlier runs: {cached:,}." if cached else sending

    def answers(self, questions: Sequence[Question], progress: Callable[[int], None]) -> list[Answer]:
        """An answer for each question, in order. `progress` is told how many have one so far."""
        known: dict[Question, Answer] = {}
        for question in questions:
            answer = Answer.TOO_LONG if question.too_long else self._cache.get(question)
            if answer:
                known[question] = answer
        unknown = [question for question in dict.fromkeys(questions) if question not in known]

        def keep(question: Question, answer: Answer) -> None:
            known[question] = answer
            self._record(question, answer)
            progress(len(known))

        if unknown:
            asyncio.run(self._ask_all(unknown, keep))
        return [known[question] for question in questions]

    async def _ask_all(self, questions: list[Question], keep: Callable[[Question, Answer], None]) -> None:
        waiting = iter(questions)
        errors: list[Exception] = []

        async def work() -> None:
            # After an error, requests in flight are still awaited and kept, because they are paid for.
            for question in waiting:
                try:
                    keep(question, await self._client.ask(connection, question))
                except Exception as error:
                    errors.append(error)
                if errors:
                    return

        async with self._client.connect() as connection:
            await asyncio.gather(*(work() for _ in range(self._endpoint.concurrency)))
        if errors:
            raise errors[0]

    def _record(self, question: Question, answer: Answer) -> None:
        if answer in VERDICTS:
            self._cache.put(question, answer)
            self._has_had_a_verdict = True
            return
        self._failures += 1
        if self._failures >= _FAILURES_BEFORE_GIVING_UP and not self._has_had_a_verdict:
            raise TemporaryError(
                f"The language model gave no verdict on any of its first {_FAILURES_BEFORE_GIVING_UP} texts. "
                f"Its last reply was {self._client.last_bad_reply!r}. Check --llm-url, or try another --llm-model."
            )


@contextmanager
def open_labeller(endpoint: Endpoint) -> Iterator[Labeller]:
    with open_verdict_cache(endpoint) as cache:
        yield Labeller(endpoint, cache)
