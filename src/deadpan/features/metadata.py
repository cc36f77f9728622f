"""What Reddit records of a comment beside its text."""

from math import nan
from typing import NamedTuple


class Metadata(NamedTuple):
    ups: float = nan
    downs: float = nan
    author: str = ""
    subreddit: str = ""


UNKNOWN = Metadata()
