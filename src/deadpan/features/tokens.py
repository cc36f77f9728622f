"""Token ids for an encoder, and batches of them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

# In a lower-case vocabulary, shouting is announced by a token of its own.
CAPITALS_MARK = "⇧"
_CAPITALS = re.compile(r"\b(?=[A-Z]{2,}\b)")


class Window(NamedTuple):
    """One input of the encoder: [CLS] text [SEP], then context [SEP] if there is one."""

    row: int
    ids: list[int]
    text_length: int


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

    def windows(self, texts: Sequence[str], contexts: Sequence[str]) -> list[Window]:
        """At least one window per text; a text with more tokens than fit gets several."""
        distinct = [context for context in dict.fromkeys(contexts) if context]
        tails = {
            context: [*ids[-(self._size // 4) :], self._closing]
            for context, ids in zip(distinct, self._ids(distinct), strict=True)
        }
        windows = []
        for row, (ids, context) in enumerate(zip(self._ids(texts), contexts, strict=True)):
            tail = tails.get(context, [])
            room = self._size - 2 - len(tail)
            for start in range(0, max(len(ids), 1), room):
                own = [self._opening, *ids[start : start + room], self._closing]
                windows.append(Window(row, own + tail, len(own)))
        return windows

    def _ids(self, texts: Sequence[str]) -> list[list[int]]:
        marked = [_CAPITALS.sub(CAPITALS_MARK, text) for text in texts] if self._mark_capitals else list(texts)
        if self._parallel:  # the library's batch call takes every core
            return [encoding.ids for encoding in self._tokenizer.encode_batch_fast(marked, add_special_tokens=False)]
        return [self._tokenizer.encode(text, add_special_tokens=False).ids for text in marked]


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
    ids[mask] = [token for window in windows for token in window.ids]
    beyond_text = positions >= np.array([window.text_length for window in windows])[:, None]
    return {"input_ids": ids, "token_type_ids": beyond_text.astype(np.int32), "attention_mask": mask.astype(np.int32)}
