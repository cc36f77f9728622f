"""An ONNX encoder that gives a pooled vector."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from deadpan.features.tokens import Window, WindowMaker, pad
from deadpan.models.runtimes.pooled import HEAD_FILE, PooledRuntime, checked_window

ENCODER_FILE, TOKENIZER_FILE = "encoder.onnx", "tokenizer.json"

_BATCH_TOKENS = 256  # small enough for activations to stay in the processor's cache


def _import_onnxruntime() -> Any:
    """With its telemetry off. From version 1.29 it stores a device id and uploads events, unless told at import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class EncoderRuntime(PooledRuntime):
    FILES: ClassVar[tuple[str, ...]] = (ENCODER_FILE, TOKENIZER_FILE, HEAD_FILE)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        self._threads = min(threads or _cores(), _cores())
        onnxruntime = _import_onnxruntime()
        settings = onnxruntime.SessionOptions()
        # A batch on each core is faster than all cores on each batch.
        settings.intra_op_num_threads = 1
        settings.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(files[ENCODER_FILE], settings, providers=["CPUExecutionProvider"])
        longest = int(self._session.get_modelmeta().custom_metadata_map["window"])
        window = checked_window(int(options["window"]), longest)
        parallel, mark_capitals = self._threads == _cores(), bool(options.get("mark_capitals", True))
        maker = WindowMaker(files[TOKENIZER_FILE].decode(), window, parallel, mark_capitals)
        super().__init__(files, self._session.get_outputs()[0].shape[1], maker, _BATCH_TOKENS)

    def _pooled(self, batches: list[list[Window]]) -> list[NDArray[np.float32]]:
        if len(batches) == 1 or self._threads == 1:
            return list(map(self._encode, batches))
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(self._encode, batches))

    def _encode(self, batch: list[Window]) -> NDArray[np.float32]:
        pooled: NDArray[np.float32] = self._session.run(None, pad(batch))[0]
        return pooled
