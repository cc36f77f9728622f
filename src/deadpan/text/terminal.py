"""Showing users' text on a terminal."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def without_controls(text: str) -> str:
    """Control characters are spelled out as JSON spells them, since a terminal would obey them."""
    return _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
