"""An encoder with linear heads over each sentence's mean state, as PyTorch trains and runs it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from deadpan.features.cues import CUE_NAMES
from deadpan.features.tokens import Window, pad
from deadpan.models.runtimes.head import Head


def segment_sizes(windows: Sequence[Window]) -> np.ndarray:
    """The tokens in each segment, as (windows, segments), padded with zeros."""
    most = max(len(window.sizes) for window in windows)
    return np.array([window.sizes + [0] * (most - len(window.sizes)) for window in windows])


class TrainableHead(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.sarcasm = torch.nn.Linear(width + len(CUE_NAMES), 1)
        self.sentiment = torch.nn.Linear(width, 1)

    def forward(self, vectors: torch.Tensor, cues: torch.Tensor) -> torch.Tensor:
        with torch.autocast(vectors.device.type, enabled=False):  # half precision would coarsen the logits
            return torch.cat([self.sarcasm(torch.cat([vectors, cues], dim=-1)), self.sentiment(vectors)], dim=-1)

    def as_arrays(self, with_sentiment: bool) -> Head:
        layers = [self.sarcasm, self.sentiment] if with_sentiment else [self.sarcasm]
        return Head(*(part.numpy(force=True) for layer in layers for part in (layer.weight[0], layer.bias)))

    def start_from(self, head: Head) -> None:
        self.sarcasm.load_state_dict({"weight": torch.tensor(head.weights[None]), "bias": torch.tensor(head.bias)})
        if head.sentiment_weights is not None:
            weight, bias = torch.tensor(head.sentiment_weights[None]), torch.tensor(head.sentiment_bias)
            self.sentiment.load_state_dict({"weight": weight, "bias": bias})


class Network(torch.nn.Module):
    def __init__(self, encoder: Any, exit_layers: Sequence[int] = ()) -> None:
        """There is a head after each of `exit_layers`, counted from 1, and one after the last layer."""
        super().__init__()
        self.encoder = encoder
        self.head_layers = [*exit_layers, encoder.config.num_hidden_layers]
        self.heads: Any = torch.nn.ModuleList(TrainableHead(encoder.config.hidden_size) for _ in self.head_layers)

    def vectors(self, windows: Sequence[Window]) -> list[torch.Tensor]:
        """For each head, the mean states as (windows, segments, width). The context acts only through attention."""
        device = self.heads[0].sarcasm.weight.device
        inputs = {name: torch.from_numpy(array).to(device, torch.long) for name, array in pad(windows).items()}
        sizes = torch.from_numpy(segment_sizes(windows)).to(device).unsqueeze(-1)
        ends, positions = sizes.cumsum(1), torch.arange(inputs["input_ids"].shape[1], device=device)
        averaging = ((positions >= ends - sizes) & (positions < ends)) / sizes.clamp(min=1)
        if self.encoder.config.type_vocab_size < 2:  # RoBERTa knows the context only by the mark before it
            del inputs["token_type_ids"]
        output = self.encoder(**inputs, output_hidden_states=len(self.heads) > 1)
        states = [*(output.hidden_states[layer] for layer in self.head_layers[:-1]), output.last_hidden_state]
        with torch.autocast(device.type, enabled=False):
            return [averaging @ own.float() for own in states]

    def forward(self, windows: Sequence[Window], cues: torch.Tensor) -> torch.Tensor:
        """The sarcasm and sentiment logits, as (heads, windows, segments, 2)."""
        return torch.stack([head(own, cues) for head, own in zip(self.heads, self.vectors(windows), strict=True)])
