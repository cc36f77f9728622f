"""A public encoder with a trained head. The folder holds only the weights that training changed."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch

from deadpan.features.papers.embeddings import by_length, embeddings
from deadpan.models.bundled import encoder_of
from deadpan.models.networks import unpack_weights, use_threads
from deadpan.models.networks.papers.transformer import Transformer
from deadpan.stats.odds import Floats

WEIGHTS_FILE = "weights.safetensors"


class TransformerRuntime:
    FILES: ClassVar[tuple[str, ...]] = (WEIGHTS_FILE,)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        use_threads(threads)
        self._encoder, self._length = encoder_of(options, files), int(options["length"])
        self._network = Transformer(self._encoder, options["head"], 0.0, self._length, options["context"]).eval()
        weights = unpack_weights(files[WEIGHTS_FILE])
        missing, unknown = self._network.load_state_dict(weights, strict=False)
        if unknown or any(name.startswith("head.") for name in missing):
            raise ValueError("the weights are of another network")
        self._head_alone = not options["context"] and all(name.startswith("head.") for name in weights)

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        pairs = torch.empty(len(passages), 2)
        with torch.no_grad():
            if self._head_alone:
                vectors = torch.from_numpy(embeddings(self._encoder, passages, "first", self._length))
                pairs = self._network.head(vectors.to(self._network.encoder.device)).cpu()
            else:
                for batch in by_length(passages):
                    pairs[batch] = self._network([passages[i] for i in batch], [contexts[i] for i in batch]).cpu()
        return np.asarray((pairs[:, 1] - pairs[:, 0]).double())
