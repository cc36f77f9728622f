"""Comparing users' names and values as a reader would."""

import unicodedata


def folded(text: str) -> str:
    """Equal for texts that differ only in letter case, spacing, or how accents and wide letters are encoded."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
