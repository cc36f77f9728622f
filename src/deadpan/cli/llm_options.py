"""The flags that name a language model."""

from typing import Annotated

from typer import Option

from deadpan.llm.endpoint import KEY_VARIABLE

Url = Annotated[
    str | None,
    Option("--llm-url", help=f"A chat-completions server, which is sent your texts. Its key goes in {KEY_VARIABLE}."),
]
Model = Annotated[str | None, Option("--llm-model", help="That server's name for the language model.")]
Concurrency = Annotated[int, Option("--llm-concurrency", min=1, max=64, help="The most requests at a time.")]
