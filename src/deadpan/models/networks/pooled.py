"""An encoder with heads over each sentence's mean state, as PyTorch trains and runs it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from deadpan.features.cues import CUE_NAMES
from deadpan.features.tokens import Window, pad
from deadpan.models.runtimes.head import HIDDEN_UNITS, Head


def segment_sizes(windows: Sequence[Window]) -> np.ndarray:
    """The tokens in each segment, as (windows, segments), padded with zeros."""
    most = max(len(window.sizes) for window in windows)
    return np.array([window.sizes + [0] * (most - len(window.sizes)) for window in windows])


class TrainableHead(torch.nn.Module):
    def __init__(self, width: int, with_hidden_layer: bool) -> None:
        super().__init__()
        self.sarcasm = torch.nn.Linear(width + len(CUE_NAMES), 1)
        self.sentiment = torch.nn.Linear(width, 1)
        self.hidden = torch.nn.Linear(width, HIDDEN_UNITS) if with_hidden_layer else None
        self.hidden_outputs = torch.nn.Parameter(torch.zeros(2, HIDDEN_UNITS)) if with_hidden_layer else None

    def forward(self, vectors: torch.Tensor, cues: torch.Tensor) -> torch.Tensor:
        with torch.autocast(vectors.device.type, enabled=False):  # half precision would coarsen the logits
            logits = torch.cat([self.sarcasm(torch.cat([vectors, cues], dim=-1)), self.sentiment(vectors)], dim=-1)
            if self.hidden is not None and self.hidden_outputs is not None:
                logits = logits + self.hidden(vectors).relu() @ self.hidden_outputs.T
            return logits

    def _by_field(self, with_sentiment: bool) -> dict[str, torch.Tensor]:
        """Views of the parameters, under the names and in the shapes that a Head has."""
        fields = {"weights": self.sarcasm.weight[0], "bias": self.sarcasm.bias}
        if with_sentiment:
            fields |= {"sentiment_weights": self.sentiment.weight[0], "sentiment_bias": self.sentiment.bias}
        if self.hidden is not None and self.hidden_outputs is not None:
            fields |= {"hidden_weights": self.hidden.weight, "hidden_bias": self.hidden.bias}
            fields["hidden_outputs"] = self.hidden_outputs
        return fields

    def as_arrays(self, with_sentiment: bool) -> Head:
        return Head(**{name: tensor.numpy(force=True) for name, tensor in self._by_field(with_sentiment).items()})

    @torch.no_grad()
    def start_from(self, head: Head) -> None:
        """Whatever that head lacks stays as it is."""
        fields = self._by_field(with_sentiment=True)
        for name, array in head.arrays().items():
            fields[name].copy_(torch.tensor(array))


class Network(torch.nn.Module):
    def __init__(self, encoder: Any, exit_layers: Sequence[int] = ()) -> None:
        """There is a head after each of `exit_layers`, counted from 1, and one after the last layer."""
        super().__init__()
        self.encoder = encoder
        self.head_layers = [*exit_layers, encoder.config.num_hidden_layers]
        width = encoder.config.hidden_size
        self.heads: Any = torch.nn.ModuleList(TrainableHead(width, layer in exit_layers) for layer in self.head_layers)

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
