"""Šandor and Bagić Babac's BiLSTM, with or without their numeric features."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import torch

from deadpan.features.metadata import UNKNOWN, Metadata
from deadpan.features.papers import sandor
from deadpan.models.networks import unpack_weights, use_threads
from deadpan.models.networks.papers.small import BiLstm
from deadpan.stats.odds import Floats

WEIGHTS_FILE, WORDS_FILE = "weights.safetensors", "words.json"


class BiLstmRuntime:
    FILES: ClassVar[tuple[str, ...]] = (WEIGHTS_FILE, WORDS_FILE)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        use_threads(threads)
        self._with_metadata = bool(options["metadata"])
        weights = unpack_weights(files[WEIGHTS_FILE])
        self._scaling = sandor.Scaling(weights.pop("mean").numpy(), weights.pop("spread").numpy())
        self._network = BiLstm(json.loads(files[WORDS_FILE]), len(self._scaling.mean), int(options["length"])).eval()
        self._network.load_state_dict(weights)

    def logits(self, passages: Sequence[str], contexts: Sequence[str], metadata: Sequence[Metadata] = ()) -> Floats:
        numbers = np.empty((len(passages), 0), dtype=np.float32)
        if len(self._scaling.mean):
            given = (metadata or [UNKNOWN] * len(passages)) if self._with_metadata else None
            numbers = self._scaling.apply(sandor.numbers(passages, contexts, given))
        with torch.no_grad():
            return np.asarray(self._network(sandor.cleaned(passages), torch.from_numpy(numbers))[:, 1].double())
