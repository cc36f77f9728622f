"""One question to a chat-completions server. The openai package retries lost connections and honours Retry-After."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
import openai
from msgspec import Meta, Struct

from deadpan.errors import DeadpanError, TemporaryError
from deadpan.llm.endpoint import KEY_VARIABLE, Endpoint
from deadpan.llm.prompt import INSTRUCTIONS, REMINDER, RESPONSE_FORMAT, Answer, Question, read_verdict

_RETRIES = 5
_TIMEOUT = openai.Timeout(300, connect=10)
_SHOWN_CHARACTERS = 300
_ABOUT_THE_TEXT = (400, 413, 422)  # statuses for a text that is too long, or that a content filter stopped
# Not every server takes these. The limit on tokens leaves a reasoning model room to think.
_OPTIONAL_PARAMETERS = {"response_format": RESPONSE_FORMAT, "temperature": 0, "max_tokens": 2048}


class _Message(Struct):
    content: str | None = None
    refusal: str | None = None


class _Choice(Struct):
    message: _Message
    finish_reason: str | None = None


class _Completion(Struct):
    choices: Annotated[list[_Choice], Meta(min_length=1)]


@contextmanager
def _without_openai_variables() -> Iterator[None]:
    """The openai package would send the account and headers in these variables to whichever server is named."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)


class ChatClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise DeadpanError(f"{KEY_VARIABLE} holds a line break or another character that no key has. Set it again.")
        self._parameters: dict[str, Any] = dict(_OPTIONAL_PARAMETERS)
        self.last_bad_reply = ""

    @property
    def _where(self) -> str:
        return f"The language model at {self._endpoint.url}"

    def connect(self) -> openai.AsyncOpenAI:
        """A pool of connections, to be used in `async with`."""
        # Neither a redirect nor, for a local server, a proxy may take the texts to an address that wasn't named.
        http = openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=not self._endpoint.on_this_machine)
        with _without_openai_variables():
            return openai.AsyncOpenAI(
                base_url=self._endpoint.url,
                api_key=self._key or "none",
                max_retries=_RETRIES,
                timeout=_TIMEOUT,
                http_client=http,
            )

    async def ask(self, connection: openai.AsyncOpenAI, question: Question) -> Answer:
        """A malformed or cut-off answer gets a second try. Raises TemporaryError if the server itself fails."""
        answer = await self._request(connection, question.as_message())
        if answer in (Answer.MALFORMED, Answer.CUT_OFF):
            # At temperature 0, the same message would only get the same answer.
            answer = await self._request(connection, f"{question.as_message()}\n\n{REMINDER}")
        return answer

    async def _request(self, connection: openai.AsyncOpenAI, message: str) -> Answer:
        parameters = dict(self._parameters)
        try:
            response = await connection.chat.completions.with_raw_response.create(
                model=self._endpoint.model,
                messages=[{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": message}],
                **parameters,
            )
        except openai.APIConnectionError as error:
            cause = "didn't answer in time" if isinstance(error, openai.APITimeoutError) else "can't be reached"
            raise TemporaryError(f"{self._where} {cause}. Check that it is running, and --llm-url.") from None
        except openai.APIStatusError as error:
            reply = error.response.text
            if error.status_code not in _ABOUT_THE_TEXT:
                raise self._server_error(error.status_code, reply) from None
            # A server may quote the text back, and a text mustn't switch a parameter off for the other rows.
            unsupported = [name for name in parameters if name in reply and name not in message]
            if not unsupported:
                self.last_bad_reply = self._excerpt(reply)
                return Answer.REFUSED
            self._parameters.pop(unsupported[0], None)
            return await self._request(connection, message)
        answer = _read_completion(response.content)
        if answer.label is None:
            self.last_bad_reply = self._excerpt(response.text)
        return answer

    def _server_error(self, status: int, reply: str) -> TemporaryError:
        if status in (401, 403):
            remedy = f"Check the key in {KEY_VARIABLE}." if self._key else f"Put its key in {KEY_VARIABLE}."
        elif status == 429:
            remedy = "Try again later, or with a lower --llm-concurrency."
        elif 300 <= status < 400:
            remedy = "Deadpan follows no redirect. Give the final address as --llm-url."
        elif status in (404, 405):
            remedy = "Check --llm-model, and --llm-url, which usually ends in /v1."
        else:
            remedy = "Try again later."
        return TemporaryError(f"{self._where} gave status {status}: {self._excerpt(reply)!r}. {remedy}")

    def _excerpt(self, reply: str) -> str:
        """The start of a server's reply, without the key, which some servers repeat."""
        if self._key:
            reply = reply.replace(self._key, "[key]")
        return " ".join(reply.split())[:_SHOWN_CHARACTERS]


def _read_completion(body: bytes) -> Answer:
    try:
        choice = msgspec.json.decode(body, type=_Completion).choices[0]
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return Answer.MALFORMED
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return Answer.REFUSED
    if choice.finish_reason == "length":
        return Answer.CUT_OFF
    return read_verdict(choice.message.content or "")
