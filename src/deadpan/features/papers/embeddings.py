"""Texts as a public encoder's inputs, and the embeddings that it gives while frozen."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from threading import Lock
from typing import Any, Literal

import numpy as np
import torch
from numpy.typing import NDArray

from deadpan.features.cache import remembered
from deadpan.features.onednn import for_inference
from deadpan.features.pretrained import Encoder, load_encoder

Pooling = Literal["mean", "first"]

_BATCH_TOKENS = 768
_tokenising = Lock()  # each call sets the tokenizer's padding and truncation, so threads can't share it


@lru_cache(maxsize=1)
def _frozen(encoder: Encoder, version: str) -> tuple[Any, Any]:
    model, tokenizer = load_encoder(encoder)
    return for_inference(model), tokenizer


def tokenised(
    model: Any, tokenizer: Any, texts: Sequence[str], length: int, contexts: Sequence[str] | None = None
) -> dict[str, torch.Tensor]:
    """The model's inputs, cut at `length` tokens. With `contexts`, each text is the first of a pair."""
    longest = min(length, model.config.max_position_embeddings - 2)  # RoBERTa's positions start at 2
    pairs = None if contexts is None else list(contexts)
    with _tokenising:
        inputs = tokenizer(list(texts), pairs, padding=True, truncation=True, max_length=longest, return_tensors="pt")
    return dict(inputs.to(model.device))


def by_length(texts: Sequence[str]) -> Iterator[list[int]]:
    """Indices in batches of like length, reckoning four characters to a token."""
    batch: list[int] = []
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        if batch and (len(batch) + 1) * (len(texts[index]) // 4 + 2) > _BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def embeddings(encoder: Encoder, texts: Sequence[str], pooling: Pooling, length: int) -> NDArray[np.float32]:
    """One vector for each text, in full precision so that it doesn't depend on the processor or on other texts."""

    def compute(distinct: list[str]) -> list[bytes]:
        model, tokenizer = _frozen(encoder, encoder.version)
        vectors = [b""] * len(distinct)
        for batch in by_length(distinct):
            inputs = tokenised(model, tokenizer, [distinct[index] for index in batch], length)
            with torch.no_grad():
                states, mask = model(**inputs).last_hidden_state, inputs["attention_mask"].unsqueeze(-1)
            pooled = states[:, 0] if pooling == "first" else (states * mask).sum(1) / mask.sum(1)
            for index, vector in zip(batch, pooled.numpy(force=True), strict=True):
                vectors[index] = vector.astype("<f4").tobytes()
        return vectors

    found = remembered("Embedding", f"{encoder.version} {pooling} {length}", texts, compute)
    return np.frombuffer(bytearray().join(found), "<f4").reshape(len(texts), -1)
