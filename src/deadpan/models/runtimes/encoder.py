"""An ONNX encoder that gives a pooled vector, and a head of plain arrays over that vector and the style cues."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from deadpan.features.characters import Characters
from deadpan.features.cues import CUE_NAMES, style_cues
from deadpan.features.tokens import Window, WindowMaker, batches_by_tokens, pad
from deadpan.models.arrays import unpack
from deadpan.stats.odds import Floats

ENCODER_FILE, TOKENIZER_FILE, HEAD_FILE = "encoder.onnx", "tokenizer.json", "head.safetensors"

_LEAST_WINDOW = 8
_BATCH_TOKENS = 256  # small enough for activations to stay in the processor's cache


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class EncoderRuntime:
    FILES: ClassVar[tuple[str, ...]] = (ENCODER_FILE, TOKENIZER_FILE, HEAD_FILE)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        self._threads = min(threads or _cores(), _cores())
        window = int(options["window"])
        self._maker = WindowMaker(files[TOKENIZER_FILE].decode(), window, self._threads == _cores())
        settings = onnxruntime.SessionOptions()
        # A batch on each core is faster than all cores on each batch.
        settings.intra_op_num_threads = 1
        settings.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(files[ENCODER_FILE], settings, providers=["CPUExecutionProvider"])
        self.width: int = self._session.get_outputs()[0].shape[1]
        head = unpack(files[HEAD_FILE], {"weights": (self.width + len(CUE_NAMES),), "bias": (1,)})
        self.head_weights, self.head_bias = head["weights"], float(head["bias"][0])
        if not _LEAST_WINDOW <= window <= int(self._session.get_modelmeta().custom_metadata_map["window"]):
            raise ValueError(f"the encoder has no window of {window} tokens")

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        return self.head(self.features(passages, contexts))

    def head(self, features: NDArray[np.float32]) -> Floats:
        return np.asarray((features * self.head_weights).sum(axis=1, dtype=np.float64) + self.head_bias)

    def features(self, passages: Sequence[str], contexts: Sequence[str]) -> NDArray[np.float32]:
        """What the head reads, a row per passage."""
        windows = self._maker.windows(passages, contexts)
        batches = list(batches_by_tokens(windows, _BATCH_TOKENS))
        if len(batches) == 1 or self._threads == 1:
            pooled = list(map(self._encode, batches))
        else:
            with ThreadPoolExecutor(self._threads) as pool:
                pooled = list(pool.map(self._encode, batches))
        rows = np.array([window.row for batch in batches for window in batch])
        vectors = np.zeros((len(passages), self.width), dtype=np.float32)
        if len(windows) == len(passages):
            vectors[rows] = np.concatenate(pooled)
        else:
            sizes = np.array([window.text_length for batch in batches for window in batch])
            np.add.at(vectors, rows, np.concatenate(pooled) * (sizes / np.bincount(rows, sizes)[rows])[:, None])
        return np.hstack([vectors, style_cues(Characters(passages))])

    def _encode(self, batch: list[Window]) -> NDArray[np.float32]:
        pooled: NDArray[np.float32] = self._session.run(None, pad(batch))[0]
        return pooled
