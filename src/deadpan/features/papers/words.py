"""Patterns that several papers count."""

import re

CAPITALISED_WORD = re.compile(r"\b[A-Z]{2,}\b")
REPEATED_LETTER = re.compile(r"([^\W\d_])\1{2,}")
WORD = re.compile(r"[^\W_]+(?:'[^\W_]+)?")
