"""Token ids for an encoder, and batches of them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

# In a lower-case vocabulary, shouting is announced by a token of its own.
CAPITALS_MARK = "⇧"
_CAPITALS = re.compile(r"\b(?=[A-Z]{2,}\b)")


class Window(NamedTuple):
    """One input of the encoder: [CLS] text [SEP], then context [SEP] if there is one.

    Its text is made of segments. A segment is a sentence, or as much of one as fits in the window.
    """

    row: int
    ids: list[int]
    sizes: list[int]  # the tokens in each segment; [CLS] counts in the first, and [SEP] in the last
    first_segment: int  # segments are numbered through all windows


class Tokenised(NamedTuple):
    windows: list[Window]
    segment_sentences: NDArray[np.intp]  # the sentence of each segment, numbered through all passages
    segment_sizes: NDArray[np.intp]
    sentence_counts: NDArray[np.intp]  # in each passage


def _fitted(sentences: list[list[int]], room: int) -> Iterator[tuple[list[int], int, list[int]]]:
    """For each window that a passage needs: its token ids, its first sentence, and the size of each segment."""
    ids = list(chain.from_iterable(sentences))
    sizes = list(map(len, sentences))
    if len(ids) <= room:
        yield ids, 0, sizes
        return
    owners = np.repeat(np.arange(len(sentences)), sizes)
    for start in range(0, len(ids), room):
        own = owners[start : start + room]
        yield ids[start : start + room], int(own[0]), np.bincount(own - own[0]).tolist()


class WindowMaker:
    def __init__(self, tokenizer_json: str, size: int, parallel: bool = True, mark_capitals: bool = True) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a user's "[SEP]" stays text
        self._opening, self._closing = self._tokenizer.encode("").ids
        self._size = size
        self._parallel = parallel
        self._mark_capitals = mark_capitals

    def tokenise(self, passages: Sequence[Sequence[str]], contexts: Sequence[str]) -> Tokenised:
        """Each passage comes as its sentences. It gets one window, or several if it has more tokens than fit."""
        distinct = [context for context in dict.fromkeys(contexts) if context]
        tails = {
            context: [*ids[-(self._size // 4) :], self._closing]
            for context, ids in zip(distinct, self._ids(distinct), strict=True)
        }
        # RoBERTa's tokens include the space before a word.
        spaced = [f" {text}" if place else text for passage in passages for place, text in enumerate(passage)]
        sentences = self._ids(spaced)
        windows: list[Window] = []
        owners: list[int] = []
        done = 0
        for row, (passage, context) in enumerate(zip(passages, contexts, strict=True)):
            tail = tails.get(context, [])
            for ids, first, sizes in _fitted(sentences[done : done + len(passage)], self._size - 2 - len(tail)):
                sizes[0] += 1
                sizes[-1] += 1
                windows.append(Window(row, [self._opening, *ids, self._closing, *tail], sizes, len(owners)))
                owners += range(done + first, done + first + len(sizes))
            done += len(passage)
        all_sizes = [size for window in windows for size in window.sizes]
        return Tokenised(windows, np.array(owners), np.array(all_sizes), np.array(list(map(len, passages))))

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        marked = [_CAPITALS.sub(CAPITALS_MARK, text) for text in texts] if self._mark_capitals else list(texts)
        if self._parallel:  # the library's batch call takes every core
            return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(marked, add_special_tokens=False)]
        return [self._tokenizer.encode(text, add_special_tokens=False).ids for text in marked]


def segment_numbers(windows: Sequence[Window]) -> list[int]:
    return [window.first_segment + place for window in windows for place in range(len(window.sizes))]


def batches_by_tokens(windows: Sequence[Window], tokens: int) -> Iterator[list[Window]]:
    """Windows of like length, in batches of about `tokens` tokens with their padding."""
    batch: list[Window] = []
    for window in sorted(windows, key=lambda window: len(window.ids)):
        if batch and (len(batch) + 1) * len(window.ids) > tokens:
            yield batch
            batch = []
        batch.append(window)
    if batch:
        yield batch


def pad(windows: Sequence[Window]) -> dict[str, NDArray[np.int32]]:
    """The encoder's inputs, each (windows, longest). The context is the second token type."""
    lengths = np.array([len(window.ids) for window in windows])
    positions = np.arange(lengths.max())
    mask = positions < lengths[:, None]
    ids = np.zeros(mask.shape, dtype=np.int32)
    ids[mask] = list(chain.from_iterable(window.ids for window in windows))
    beyond_text = positions >= np.array([sum(window.sizes) for window in windows])[:, None]
    return {"input_ids": ids, "token_type_ids": beyond_text.astype(np.int32), "attention_mask": mask.astype(np.int32)}
