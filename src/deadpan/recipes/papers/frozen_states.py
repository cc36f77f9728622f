"""A cache of what an encoder's frozen layers give, so that an epoch runs only the layers that learn."""

import torch

from deadpan.features.papers.embeddings import by_length
from deadpan.models.networks.papers.transformer import Transformer
from deadpan.recipes.papers.paper import FoldedRows, pick
from deadpan.training.epochs import RowNumbers
from deadpan.training.run import Run

# About 40,000 Reddit comments with a base-sized encoder. Rows that don't fit are encoded again in each epoch.
_MOST_BYTES = 2 * 1024**3


class FrozenStates:
    """Holds each row's token states below the lowest open layer, and starts afresh when another layer opens."""

    def __init__(self, network: Transformer, rows: FoldedRows, run: Run) -> None:
        self._network, self._rows, self._run = network, rows, run
        self._frozen_layers: int | None = None
        self._states: dict[int, torch.Tensor] = {}

    def logits(self, rows: RowNumbers) -> torch.Tensor:
        """The same as the whole network gives for these rows."""
        if self._frozen_layers != self._network.frozen_layers:
            self._fill()
        uncached = self._encode([row for row in rows if row not in self._states])
        states = [uncached[row] if row in uncached else self._states[row] for row in rows]
        return self._network.from_frozen_states(states)

    def _fill(self) -> None:
        # Always in the same batches, so that a resumed run gets the very same states.
        self._frozen_layers, self._states = self._network.frozen_layers, {}
        size = 0
        for batch in by_length(self._rows.passages):
            encoded = self._encode(batch)
            size += sum(states.nbytes for states in encoded.values())
            if size > _MOST_BYTES:
                break
            self._states |= encoded
            self._run.progress("Encoding", len(self._states), len(self._rows.passages))

    def _encode(self, rows: list[int]) -> dict[int, torch.Tensor]:
        if not rows:
            return {}
        states = self._network.frozen_states(pick(self._rows.passages, rows), pick(self._rows.contexts, rows))
        return dict(zip(rows, states, strict=True))
