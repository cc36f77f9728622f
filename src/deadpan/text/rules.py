"""Rewriting by regular expressions, with or without a record of where each character came from."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

Span = tuple[int, int]


class Rule(NamedTuple):
    pattern: re.Pattern[str]
    replacement: str | Callable[[re.Match[str]], str]
    # A cheap test that spares most texts the pattern. It may only say no where the pattern would change nothing.
    applies: Callable[[str], object]


def rewrite(text: str, rules: Iterable[Rule]) -> str:
    for pattern, replacement, applies in rules:
        if applies(text):
            text = pattern.sub(replacement, text)
    return text


def rewrite_with_origins(text: str, rules: Iterable[Rule]) -> tuple[str, list[Span]]:
    """As `rewrite`, with the span of the original text behind each character of the result."""
    origins = [(position, position + 1) for position in range(len(text))]
    for pattern, replacement, applies in rules:
        if not applies(text):
            continue
        pieces: list[str] = []
        moved: list[Span] = []
        done = 0
        for match in pattern.finditer(text):
            start, end = match.span()
            new = replacement if isinstance(replacement, str) else replacement(match)
            if new != match[0]:
                pieces += [text[done:start], new]
                moved += origins[done:start] + [(origins[start][0], origins[end - 1][1])] * len(new)
                done = end
        text, origins = "".join(pieces) + text[done:], moved + origins[done:]
    return text, origins
