"""Running the ONNX graphs of an encoder. Each holds a few layers, and takes the states that the one before gave."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from deadpan.features.tokens import Window, batches_by_tokens, pad
from deadpan.models.runtimes.head import Vectors

ENCODER_FILE = "encoder.onnx"
RANGES_FILE = "ranges.safetensors"  # of an adapter's activations, by which its graph is made as it loads
SCREEN_PREFIX = "screen-"  # before the file names of an encoder that screens for another

States = dict[int, Vectors]  # each window's (tokens, width), by the number of its first segment

_BATCH_TOKENS = 256  # small enough for activations to stay in the processor's cache
_MOST_GRAPHS = 48


def graph_files(options: Mapping[str, Any]) -> list[str]:
    """The file names of an encoder's graphs, in the order in which they run."""
    count = options.get("graphs", 1)
    later = range(2, min(count, _MOST_GRAPHS) + 1) if isinstance(count, int) else []
    return [ENCODER_FILE, *(f"encoder-{number}.onnx" for number in later)]


def _import_onnxruntime() -> Any:
    """With its telemetry off. From version 1.29 it stores a device id and uploads events, unless told at import."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    return onnxruntime


def open_graph(content: bytes) -> Any:
    """An ONNX Runtime session that works on the caller's thread alone."""
    onnxruntime = _import_onnxruntime()
    settings = onnxruntime.SessionOptions()
    settings.intra_op_num_threads = 1
    settings.log_severity_level = 4
    return onnxruntime.InferenceSession(content, settings, providers=["CPUExecutionProvider"])


def _padded_states(batch: list[Window], states: States) -> dict[str, Any]:
    own = [states[window.first_segment] for window in batch]
    lengths = np.array([len(window.ids) for window in batch])
    mask = np.arange(lengths.max()) < lengths[:, None]
    padded = np.zeros((*mask.shape, own[0].shape[1]), np.float32)
    for row, (tokens, length) in enumerate(zip(own, lengths, strict=True)):
        padded[row, :length] = tokens[:length]
    return {"states": padded, "attention_mask": mask.astype(np.int32)}


def run_graph(graph: Any, windows: list[Window], states: States) -> States:
    """`states` is empty for the first graph, which reads the token ids."""
    found: States = {}
    for batch in batches_by_tokens(windows, _BATCH_TOKENS):
        [output] = graph.run(None, _padded_states(batch, states) if states else pad(batch))
        found.update(zip((window.first_segment for window in batch), output, strict=True))
    return found
