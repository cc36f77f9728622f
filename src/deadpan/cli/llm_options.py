"""The flags that name a language model."""

from typing import Annotated

from typer import Option

from deadpan.errors import DeadpanError
from deadpan.llm.endpoint import KEY_VARIABLE, checked_endpoint
from deadpan.scoring.request import SecondOpinionRequest

Url = Annotated[
    str | None,
    Option("--llm-url", help=f"A chat-completions server, which is sent your texts. Its key goes in {KEY_VARIABLE}."),
]
Model = Annotated[str | None, Option("--llm-model", help="That server's name for the language model.")]
Concurrency = Annotated[int, Option("--llm-concurrency", min=1, max=64, help="The most requests at a time.")]
SecondOpinion = Annotated[
    float | None,
    Option("--second-opinion", metavar="SHARE", help="Have a language model reread this share of the highest scores."),
]


def second_opinion_request(
    share: float | None, url: str | None, model: str | None, concurrency: int
) -> SecondOpinionRequest | None:
    """What the flags of `predict` ask of a language model, if anything."""
    if share is None:
        if url or model:
            raise DeadpanError("Say how many rows the language model should reread, as in --second-opinion 0.1.")
        return None
    if not 0 < share <= 1:
        raise DeadpanError(f"--second-opinion takes a share, such as 0.1 for the top 10%, not {share:g}.")
    return SecondOpinionRequest(share, checked_endpoint(url, model, concurrency))
