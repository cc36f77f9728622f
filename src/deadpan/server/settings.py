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
