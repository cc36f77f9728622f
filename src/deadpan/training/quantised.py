"""Making an adapter model run in int8 on a processor."""

from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from deadpan.errors import DeadpanError
from deadpan.models.arrays import pack
from deadpan.models.manifest import Architecture
from deadpan.models.networks import use_threads
from deadpan.models.networks.export import input_ranges
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.adapter import merged_encoder, window_maker
from deadpan.models.runtimes.graphs import RANGES_FILE

_RANGE_SAMPLE = 128


def quantised(
    architecture: Architecture, files: Mapping[str, bytes], pairs: Sequence[tuple[str, str]], threads: int | None
) -> tuple[Architecture, dict[str, bytes]]:
    """`pairs` are passages and contexts like those that it will read. A few of them set the activation ranges."""
    use_threads(threads)
    encoder, tokenizer = merged_encoder(architecture.options, files)
    if encoder.config.hidden_act != "gelu":
        raise DeadpanError("Only an encoder with GELU activations can run in int8. Leave out that setting.")
    maker = window_maker(tokenizer, int(architecture.options["window"]), threads)
    passages, contexts = zip(*pairs[:: max(len(pairs) // _RANGE_SAMPLE, 1)], strict=True)
    sample = maker.tokenise([[text] for text in passages], contexts).windows
    ranges = input_ranges(Network(encoder).to(encoder.device), sample)
    content = pack({name: own.astype(np.float16) for name, own in ranges.items()})
    return replace(architecture, options=architecture.options | {"int8": True}), {**files, RANGES_FILE: content}
