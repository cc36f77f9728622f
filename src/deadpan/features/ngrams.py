"""Hashed word and character n-grams."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from deadpan.features.characters import Characters

Hashes = NDArray[np.uint64]

# Arithmetic wraps at 64 bits. Multiplying by an odd constant mixes the low bits into the high ones, which are kept.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.cumprod(np.full(32, 0xD6E8FEB86659FD93, dtype=np.uint64))
_CHARACTER_LENGTHS = (3, 4)


class Block(NamedTuple):
    """One family of n-grams: the distinct (row, bucket) pairs of a batch, in order."""

    rows: NDArray[np.int64]
    buckets: NDArray[np.int64]


def _block(parts: Sequence[tuple[NDArray[np.int64], Hashes]], salt: int, bits: int) -> Block:
    keys = np.concatenate(
        [
            (rows << bits) | (((hashes + np.uint64(salt)) * _MIX) >> np.uint64(64 - bits)).view(np.int64)
            for rows, hashes in parts
        ]
    )
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return Block(keys >> bits, keys & ((1 << bits) - 1))


def _tokens(characters: Characters) -> tuple[NDArray[np.int64], Hashes, NDArray[np.bool_]]:
    """Rows, case-blind hashes and boundary marks of the tokens: words, single other characters and boundaries."""
    in_word = characters.alphanumeric | characters.equals("'")
    visible = ~characters.equals(" ")
    begins = (~in_word | ~np.roll(in_word, 1))[visible]
    starts = np.flatnonzero(begins)
    lowered = (characters.codes | (characters.upper & (characters.codes < 128)) * np.uint32(32))[visible]
    position = np.arange(len(begins)) - starts[np.cumsum(begins) - 1]
    hashes = np.add.reduceat(lowered * _POWERS[position % len(_POWERS)], starts)
    return characters.rows[visible][starts], hashes, characters.boundary[visible][starts]


def word_ngrams(characters: Characters, bits: int) -> Block:
    """Tokens and pairs of tokens; a pair with a boundary tells how a text opens or closes."""
    rows, hashes, boundary = _tokens(characters)
    pairs = (hashes[:-1] ^ (hashes[:-1] >> np.uint64(29))) * _MIX + hashes[1:]
    return _block([(rows[~boundary], hashes[~boundary]), (rows[:-1], pairs)], 1, bits)


def character_ngrams(characters: Characters, bits: int) -> Block:
    """Case is kept here. An n-gram may begin or end with a boundary but never spans one."""
    codes = characters.codes.astype(np.uint64)
    hashes = codes[:-1] * _POWERS[0] + codes[1:] * _POWERS[1]
    parts = []
    for length in range(3, max(_CHARACTER_LENGTHS) + 1):
        hashes = hashes[:-1] + codes[length - 1 :] * _POWERS[length - 1]
        rows = characters.rows[: len(hashes)]
        inside = rows == characters.rows[length - 2 : length - 2 + len(hashes)]
        if length in _CHARACTER_LENGTHS:
            parts.append((rows[inside], hashes[inside]))
    return _block(parts, 2, bits)


def context_words(characters: Characters, bits: int) -> Block:
    rows, hashes, boundary = _tokens(characters)
    return _block([(rows[~boundary], hashes[~boundary])], 3, bits)


def unit_weights(block: Block, idf: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each pair's IDF, scaled so that every row has length one. Buckets unseen in training have an IDF of zero."""
    values = idf[block.buckets]
    lengths = np.sqrt(np.bincount(block.rows, weights=values * values))
    return values / np.maximum(lengths, 1e-6)[block.rows]
