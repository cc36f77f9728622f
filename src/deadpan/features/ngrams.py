"""Hashed word and character n-grams."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from deadpan.features.characters import Characters
from deadpan.stats.odds import Floats

Hashes = NDArray[np.uint64]
Keys = NDArray[np.uint32]  # a row, then a bucket. These sort twice as fast as 64 bits
Number = TypeVar("Number", bound=np.number)

# Arithmetic wraps at 64 bits. Multiplying by an odd constant mixes the low bits into the high ones, which are kept.
_MIX = np.uint64(0x9E3779B97F4A7C15)
_POWERS = np.cumprod(np.full(32, 0xD6E8FEB86659FD93, dtype=np.uint64))


class Block(NamedTuple):
    """One family of n-grams: the distinct buckets of each row of a batch, in order."""

    edges: NDArray[np.intp]  # where each row's buckets start, and where the last row's end
    buckets: NDArray[np.intp]

    def sums(self, values: NDArray[Number]) -> NDArray[Number]:
        """For each row, from a value per entry of `buckets`."""
        filled = self.edges[:-1] < self.edges[1:]
        sums = np.zeros(len(filled), values.dtype)
        sums[filled] = np.add.reduceat(values, self.edges[:-1][filled])
        return sums


def _row_keys(rows: NDArray[np.integer], bits: int) -> Keys:
    return rows.astype(np.uint32) << np.uint32(bits)


def _buckets(hashes: Hashes, salt: int, bits: int) -> Keys:
    return (((hashes + np.uint64(salt)) * _MIX) >> np.uint64(64 - bits)).astype(np.uint32)


def _block(parts: Sequence[Keys], rows: int, bits: int) -> Block:
    if (rows + 1) << bits > 1 << 32:
        raise ValueError(f"{rows} rows with buckets of {bits} bits overflow a key")
    keys = np.concatenate(parts)
    keys.sort()
    first = np.ones(len(keys), np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=first[1:])
    keys = keys[first]
    edges = np.searchsorted(keys, _row_keys(np.arange(rows + 1), bits))
    return Block(edges, (keys & np.uint32((1 << bits) - 1)).astype(np.intp))


def _tokens(characters: Characters) -> tuple[NDArray[np.int64], Hashes, NDArray[np.bool_]]:
    """Rows, case-blind hashes and boundary marks of the tokens: words, single other characters and boundaries."""
    in_word = characters.alphanumeric | characters.equals("'")
    visible = np.flatnonzero(~characters.equals(" "))
    starts = np.flatnonzero((~in_word | ~np.roll(in_word, 1))[visible])
    lowered = (characters.codes | (characters.upper & (characters.codes < 128)) * np.uint32(32))[visible]
    position = np.arange(len(visible)) - np.repeat(starts, np.diff(starts, append=len(visible)))
    hashes = np.add.reduceat(lowered * _POWERS[position & (len(_POWERS) - 1)], starts)
    return characters.rows[visible[starts]], hashes, characters.boundary[visible[starts]]


def word_ngrams(characters: Characters, bits: int) -> Block:
    """Tokens and pairs of tokens; a pair with a boundary tells how a text opens or closes."""
    token_rows, hashes, boundary = _tokens(characters)
    rows = _row_keys(token_rows, bits)
    pairs = (hashes[:-1] ^ (hashes[:-1] >> np.uint64(29))) * _MIX + hashes[1:]
    parts = [(rows | _buckets(hashes, 1, bits))[~boundary], rows[:-1] | _buckets(pairs, 1, bits)]
    return _block(parts, characters.count, bits)


def character_ngrams(characters: Characters, bits: int) -> Block:
    """Threes and fours, with their case. An n-gram may begin or end with a boundary but never spans one."""
    codes, rows = characters.codes.astype(np.uint64), _row_keys(characters.rows, bits)
    hashes = codes[:-1] * _POWERS[0] + codes[1:] * _POWERS[1]
    parts = []
    for last in (2, 3):
        hashes = hashes[:-1] + codes[last:] * _POWERS[last]
        inside = rows[:-last] == rows[last - 1 : -1]
        parts.append((rows[:-last] | _buckets(hashes, 2, bits))[inside])
    return _block(parts, characters.count, bits)


def context_words(characters: Characters, bits: int) -> Block:
    rows, hashes, boundary = _tokens(characters)
    return _block([(_row_keys(rows, bits) | _buckets(hashes, 3, bits))[~boundary]], characters.count, bits)


def lengths(squares: Floats) -> Floats:
    """What a row's values are divided by, from the sum of their squares. An empty row stays empty."""
    return np.maximum(np.sqrt(squares), 1e-6)
