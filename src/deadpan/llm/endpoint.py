"""The language model that a user names. There is no default, so text leaves the machine only on request."""

from dataclasses import dataclass
from ipaddress import ip_address
from urllib.parse import urlsplit

from deadpan.errors import DeadpanError, require_extra

KEY_VARIABLE = "DEADPAN_LLM_KEY"
DEFAULT_CONCURRENCY = 4

_EXAMPLE_URL = "http://localhost:11434/v1"


@dataclass(frozen=True)
class Endpoint:
    url: str  # what stands before /chat/completions
    model: str
    concurrency: int = DEFAULT_CONCURRENCY  # the most requests in flight

    @property
    def on_this_machine(self) -> bool:
        host = urlsplit(self.url).hostname or ""
        try:
            return ip_address(host).is_loopback
        except ValueError:
            return host == "localhost"


def checked_endpoint(url: str | None, model: str | None, concurrency: int = DEFAULT_CONCURRENCY) -> Endpoint:
    """The endpoint that the flags describe. Nothing is contacted."""
    if not url or not model or not model.strip():
        raise DeadpanError(
            f"Name the language model with both --llm-url and --llm-model, as in --llm-url {_EXAMPLE_URL} "
            "--llm-model NAME. Deadpan sends text nowhere else."
        )
    # These messages don't repeat the address, in case a secret was pasted into it.
    if not _is_web_address(url):
        raise DeadpanError(f"--llm-url takes an http:// or https:// address, such as {_EXAMPLE_URL}.")
    if any(sign in url for sign in "@?#"):
        raise DeadpanError(
            f"--llm-url is shown and recorded, so it can't hold a password or a query. Put the key in {KEY_VARIABLE}."
        )
    if not model.isprintable():
        raise DeadpanError(f"--llm-model takes the server's name for a model, not {model!r}.")
    require_extra("llm", "A language model", "openai", "platformdirs")
    return Endpoint(url.rstrip("/").removesuffix("/chat/completions"), model.strip(), concurrency)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_valid_port = parts.port != 0  # reading it checks it
    except ValueError:
        return False
    is_one_word = url.isprintable() and " " not in url
    return parts.scheme in ("http", "https") and bool(parts.hostname) and has_valid_port and is_one_word
