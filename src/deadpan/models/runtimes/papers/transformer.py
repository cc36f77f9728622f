"""A public encoder with a trained head. The folder holds only the weights that training changed."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch

from deadpan.errors import require_extra
from deadpan.features.onednn import for_inference
from deadpan.features.papers.embeddings import by_length, embeddings
from deadpan.models.bundled import encoder_of
from deadpan.models.networks import unpack_weights, use_threads
from deadpan.models.networks.papers.transformer import Transformer
from deadpan.stats.odds import Floats

WEIGHTS_FILE = "weights.safetensors"


def cleaned(texts: Sequence[str]) -> list[str]:
    """Šandor and Bagić Babac's cleaning. It is imported on use, since the other recipes' models need no spaCy."""
    require_extra("papers", "A model that reads cleaned text", "spacy")
    from deadpan.features.papers import sandor

    return sandor.cleaned(texts)


class TransformerRuntime:
    FILES: ClassVar[tuple[str, ...]] = (WEIGHTS_FILE,)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        use_threads(threads)
        self._encoder, self._length = encoder_of(options, files), int(options["length"])
        self._context = bool(options["context"])
        self._clean = bool(options.get("clean"))  # older folders lack it, and were trained on uncleaned text
        self._network = Transformer(self._encoder, options["head"], 0.0, self._length, self._context).eval()
        weights = unpack_weights(files[WEIGHTS_FILE])
        missing, unknown = self._network.load_state_dict(weights, strict=False)
        if unknown or any(name.startswith("head.") for name in missing):
            raise ValueError("the weights are of another network")
        self._head_alone = not self._context and all(name.startswith("head.") for name in weights)
        if not self._head_alone:
            for_inference(self._network.encoder)

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        if self._clean:
            passages = cleaned(passages)
            contexts = cleaned(contexts) if self._context else contexts
        pairs = torch.empty(len(passages), 2)
        with torch.no_grad():
            if self._head_alone:  # a benchmark finds these vectors in its cache
                vectors = torch.from_numpy(embeddings(self._encoder, passages, "first", self._length))
                pairs = self._network.head(vectors.to(self._network.encoder.device)).cpu()
            else:
                for batch in by_length(passages):
                    pairs[batch] = self._network([passages[i] for i in batch], [contexts[i] for i in batch]).cpu()
        return np.asarray((pairs[:, 1] - pairs[:, 0]).double())
