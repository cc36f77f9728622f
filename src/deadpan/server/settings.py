"""A server's limits."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    max_texts: int
    max_body_bytes: int
    max_file_bytes: int
    max_queue: int
    merge: bool = True
    token: str | None = field(default=None, repr=False)
    allowed_hosts: frozenset[str] | None = None  # the server's names besides loopback. None allows any
