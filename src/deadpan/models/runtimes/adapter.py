"""A public encoder with a low-rank adapter. The folder holds the adapter, the head and any screen."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import msgspec
import numpy as np
import torch

from deadpan.features.onednn import for_inference
from deadpan.features.pretrained import load_encoder
from deadpan.features.tokens import Window, WindowMaker, batches_by_tokens, segment_numbers
from deadpan.models.arrays import unpack_all
from deadpan.models.bundled import encoder_of
from deadpan.models.networks import unpack_weights, use_threads
from deadpan.models.networks.export import export_encoder
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.encoder import TOKENIZER_FILE, EncoderRuntime
from deadpan.models.runtimes.graphs import RANGES_FILE
from deadpan.models.runtimes.head import HEAD_FILE, Vectors
from deadpan.models.runtimes.outputs import PassageOutputs
from deadpan.models.runtimes.pooled import PooledRuntime, checked_window
from deadpan.models.runtimes.screen import Screen, ScreenOptions

ADAPTER_FILE = "adapter.safetensors"

_BATCH_TOKENS = {"cpu": 768, "cuda": 16384, "mps": 4096}


def longest_window(encoder: Any) -> int:
    return int(encoder.config.max_position_embeddings) - 2  # RoBERTa's positions start at 2


def window_maker(tokenizer: Any, window: int, threads: int | None) -> WindowMaker:
    return WindowMaker(tokenizer.backend_tokenizer.to_str(), window, parallel=threads is None, mark_capitals=False)


def _merge(encoder: Any, adapter: Mapping[str, torch.Tensor], scale: float) -> None:
    """The adapter's names are PEFT's. Once merged, it costs no time, and prediction needs no PEFT."""
    for layer in {name.rpartition(".lora_")[0] for name in adapter}:
        weight = encoder.get_submodule(layer).weight
        up, down = (adapter[f"{layer}.lora_{part}.weight"].to(weight) for part in "BA")
        weight.addmm_(up, down, alpha=scale)


def merged_encoder(options: Mapping[str, Any], files: Mapping[str, bytes]) -> tuple[Any, Any]:
    """The adapted encoder, and its tokenizer."""
    encoder, tokenizer = load_encoder(encoder_of(options, files))
    encoder.pooler = None
    _merge(encoder.requires_grad_(False), unpack_weights(files[ADAPTER_FILE]), float(options["scale"]))
    return encoder, tokenizer


def _in_int8(
    encoder: Any, tokenizer: Any, window: int, files: Mapping[str, bytes], threads: int | None
) -> EncoderRuntime:
    """The graph is made at each load: saved, it would be twenty times the size of the adapter."""
    graph = export_encoder(Network(encoder), unpack_all(files[RANGES_FILE]), window)
    own = {**graph, TOKENIZER_FILE: tokenizer.backend_tokenizer.to_str().encode(), HEAD_FILE: files[HEAD_FILE]}
    return EncoderRuntime({"window": window, "mark_capitals": False}, own, threads)


def _in_floats(encoder: Any) -> Callable[[list[Window], int], Vectors]:
    network = Network(for_inference(encoder)).to(encoder.device)

    def segment_vectors(windows: list[Window], segments: int) -> Vectors:
        vectors = np.empty((segments, encoder.config.hidden_size), np.float32)
        for batch in batches_by_tokens(windows, _BATCH_TOKENS[encoder.device.type]):
            with torch.inference_mode():
                padded = network.vectors(batch)[-1].numpy(force=True)
            counts = np.array([len(window.sizes) for window in batch])
            vectors[segment_numbers(batch)] = padded[np.arange(padded.shape[1]) < counts[:, None]]
        return vectors

    return segment_vectors


class AdapterRuntime(PooledRuntime):
    FILES: ClassVar[tuple[str, ...]] = (ADAPTER_FILE, HEAD_FILE)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        use_threads(threads)
        encoder, tokenizer = merged_encoder(options, files)
        window = checked_window(int(options["window"]), longest_window(encoder))
        self._encode: Callable[[list[Window], int], Vectors]
        if options.get("int8") and encoder.device.type == "cpu":
            self._encode = _in_int8(encoder, tokenizer, window, files, threads).vectors
        else:
            self._encode = _in_floats(encoder)
        super().__init__(options, files, encoder.config.hidden_size, window_maker(tokenizer, window, threads))
        screen = msgspec.convert(options.get("screen"), ScreenOptions | None)
        self._screen = screen and Screen(screen, files, threads)

    def outputs(self, passages: Sequence[str], contexts: Sequence[str], sentiment: bool = False) -> PassageOutputs:
        if self._screen:
            return self._screen.outputs(super().outputs, passages, contexts, sentiment)
        return super().outputs(passages, contexts, sentiment)

    def vectors(self, windows: list[Window], segments: int) -> Vectors:
        return self._encode(windows, segments)
