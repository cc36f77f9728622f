"""An int8 copy of an adapter model, which reads a student's texts sooner on a processor."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from deadpan.errors import DeadpanError
from deadpan.models.manifest import Architecture
from deadpan.models.networks import use_threads
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.adapter import merged_encoder, window_maker
from deadpan.models.runtimes.encoder import TOKENIZER_FILE
from deadpan.models.runtimes.head import HEAD_FILE
from deadpan.models.scorer import Scorer
from deadpan.training.export import export_encoder

_RANGE_SAMPLE = 128


def quantised(
    architecture: Architecture, files: Mapping[str, bytes], pairs: Sequence[tuple[str, str]], threads: int | None
) -> Scorer:
    """`pairs` are the passages and contexts that it will read. A few of them set the activation ranges."""
    use_threads(threads)
    encoder, tokenizer = merged_encoder(architecture.options, files)
    if encoder.config.hidden_act != "gelu":
        raise DeadpanError("Only an encoder with GELU activations can run in int8. Leave out teacher_int8.")
    window = int(architecture.options["window"])
    passages, contexts = zip(*pairs[:: max(len(pairs) // _RANGE_SAMPLE, 1)], strict=True)
    sample = window_maker(tokenizer, window, threads).tokenise([[text] for text in passages], contexts).windows
    copy = {
        **export_encoder(Network(encoder).to(encoder.device), sample, window),
        TOKENIZER_FILE: tokenizer.backend_tokenizer.to_str().encode(),
        HEAD_FILE: files[HEAD_FILE],
    }
    options = {"window": window, "mark_capitals": False, "sentences": bool(architecture.options.get("sentences"))}
    return Scorer(replace(architecture, runtime="encoder", options=options), copy, threads)
