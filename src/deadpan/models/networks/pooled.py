"""An encoder with a linear head over its pooled text and the style cues."""

from collections.abc import Sequence
from typing import Any

import torch

from deadpan.features.cues import CUE_NAMES
from deadpan.features.tokens import Window, pad


class Network(torch.nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = torch.nn.Linear(encoder.config.hidden_size + len(CUE_NAMES), 1)

    def pooled(self, windows: Sequence[Window]) -> torch.Tensor:
        """The mean state of the text's tokens. The context acts only through attention."""
        device = self.head.weight.device
        inputs = {name: torch.from_numpy(array).to(device, torch.long) for name, array in pad(windows).items()}
        own = (1 - inputs["token_type_ids"]).unsqueeze(-1)
        if self.encoder.config.type_vocab_size < 2:  # RoBERTa knows the context only by the mark before it
            del inputs["token_type_ids"]
        states = self.encoder(**inputs).last_hidden_state.float()  # (windows, tokens, width)
        pooled: torch.Tensor = (states * own).sum(1) / own.sum(1)
        return pooled

    def forward(self, windows: Sequence[Window], cues: torch.Tensor) -> torch.Tensor:
        features = torch.cat([self.pooled(windows), cues], dim=1)
        return (features * self.head.weight).sum(1) + self.head.bias  # not a matmul, which autocast would coarsen
