"""Sharma et al.'s ensemble: three branches, and a fuzzy controller over their probabilities."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import msgspec
import numpy as np
import torch
from numpy.typing import NDArray

from deadpan.features.papers.embeddings import embeddings
from deadpan.features.papers.word_vectors import WordVectors
from deadpan.features.pretrained import Encoder
from deadpan.models.bundled import encoder_of
from deadpan.models.networks import unpack_weights, use_threads
from deadpan.models.networks.papers.small import make_branch
from deadpan.models.runtimes.papers.fuzzy_logic import BRANCHES, Controller
from deadpan.stats.odds import Floats, clipped_logits, sigmoid
from deadpan.text.normalise import LINK

WEIGHTS_FILE, WORDS_FILE = "weights.safetensors", "words.json"

_LENGTH = 128
_SATURATED = 1e-4  # an output this near to 0 or 1


def branch_inputs(texts: Sequence[str], vectors: Sequence[WordVectors], encoder: Encoder) -> list[NDArray[np.float32]]:
    """Each branch's features, in the order of BRANCHES: two mean word vectors, and BERT's mean state."""
    lowered = [" ".join(word for word in text.lower().split() if word != LINK) for text in texts]
    return [*(table.means(texts) for table in vectors), embeddings(encoder, lowered, "mean", _LENGTH)]


def branch_logits(branches: Sequence[torch.nn.Module], inputs: Sequence[NDArray[np.float32]]) -> Floats:
    """A row for each text, and a column for each branch."""
    with torch.no_grad():
        pairs = [branch(torch.from_numpy(features)) for branch, features in zip(branches, inputs, strict=True)]
    return np.column_stack([(pair[:, 1] - pair[:, 0]).double() for pair in pairs])


class FuzzyRuntime:
    FILES: ClassVar[tuple[str, ...]] = (WEIGHTS_FILE, WORDS_FILE)

    def __init__(self, options: Mapping[str, Any], files: Mapping[str, bytes], threads: int | None) -> None:
        use_threads(threads)
        self._encoder = encoder_of(options, files)
        self._controller = msgspec.convert(options["controller"], Controller)
        weights = unpack_weights(files[WEIGHTS_FILE])
        words = json.loads(files[WORDS_FILE])
        self._vectors = [WordVectors(words[name], weights.pop(name).numpy()) for name in BRANCHES[:2]]
        self._branches = torch.nn.ModuleList(make_branch(weights[f"{n}.0.weight"].shape[1]) for n in range(3)).eval()
        self._branches.load_state_dict(weights)

    def branch_logits(self, passages: Sequence[str]) -> Floats:
        """What each branch alone says of each passage."""
        return branch_logits(list(self._branches), branch_inputs(passages, self._vectors, self._encoder))

    def logits(self, passages: Sequence[str], contexts: Sequence[str]) -> Floats:
        branches = self.branch_logits(passages)
        output = self._controller.output(sigmoid(branches))
        # The rules give many texts exactly 0 or 1, and an explanation needs a score that each word can move.
        # So such a text gets a logit past the saturation point, further out the more its branches agree.
        side = np.where(output < 0.5, -1, 1)
        beyond = side * (np.log(1 / _SATURATED) + np.logaddexp(0, side * branches.mean(axis=1)))
        return np.where(np.minimum(output, 1 - output) < _SATURATED, beyond, clipped_logits(output))

    def reasons(self, passages: Sequence[str]) -> list[list[str]]:
        """For each passage, the rules that fired."""
        return self._controller.fired(sigmoid(self.branch_logits(passages)))
