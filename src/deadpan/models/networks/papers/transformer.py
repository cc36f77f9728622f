"""A public encoder under one of the papers' heads."""

from collections.abc import Iterable, Sequence
from typing import Self

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from deadpan.features.papers.embeddings import tokenised
from deadpan.features.pretrained import Encoder, load_encoder


def make_head(kind: str, width: int, dropout: float) -> nn.Sequential:
    """From the first token's state to two logits. Each part of the head can have its own learning rate."""

    def dense(inputs: int, outputs: int) -> list[nn.Module]:
        return [nn.Linear(inputs, outputs), nn.ReLU(), nn.Dropout(dropout)]

    extractor: list[nn.Module] = []
    classifier: list[nn.Module]
    match kind:
        case "frozen-head" | "bert":
            classifier = [nn.Dropout(dropout), nn.Linear(width, 2)]
        case "unfreeze-last":
            classifier = [nn.Dropout(dropout), nn.Linear(width, 256), nn.ReLU(), nn.Linear(256, 2)]
        case "gradual-unfreeze":
            extractor = [*dense(width, 256), *dense(256, 128)]
            classifier = [nn.Linear(128, 64), nn.LayerNorm(64), nn.ReLU(), nn.Dropout(dropout), nn.Linear(64, 2)]
        case "roberta-large":
            classifier = [nn.Dropout(dropout), nn.Linear(width, width), nn.Tanh(), nn.Dropout(dropout)]
            classifier.append(nn.Linear(width, 2))
        case _:
            raise ValueError(f"there is no head {kind!r}")
    return nn.Sequential(nn.Sequential(*extractor), nn.Sequential(*classifier))


def _through(layers: Iterable[nn.Module], states: torch.Tensor, is_token: torch.Tensor) -> torch.Tensor:
    """Runs some of an encoder's layers on padded states. `is_token` is false at the padding."""
    attention_bias = torch.where(is_token, 0.0, torch.finfo(states.dtype).min)[:, None, None, :]
    for layer in layers:
        output = layer(states, attention_bias)
        states = output[0] if isinstance(output, tuple) else output  # transformers 4 gives a tuple
    return states


class Transformer(nn.Module):
    """Gives two logits for each text. With `context`, it reads the text and its parent as a pair."""

    def __init__(self, encoder: Encoder, head: str, dropout: float, length: int, context: bool) -> None:
        super().__init__()
        self.encoder, self._tokenizer = load_encoder(encoder)
        if head != "bert":  # RoBERTa's pooler is untrained, and BERT's is part of its own classifier alone
            self.encoder.pooler = None
        self.head = make_head(head, self.encoder.config.hidden_size, dropout).to(self.encoder.device)
        self._length = length
        self._context = context

    @property
    def layers(self) -> nn.ModuleList:
        layers: nn.ModuleList = self.encoder.encoder.layer
        return layers

    @property
    def frozen_layers(self) -> int:
        """How many layers, from the bottom, don't learn."""
        return sum(not next(layer.parameters()).requires_grad for layer in self.layers)

    def open_layers(self, count: int) -> None:
        """Only the top `count` layers of the encoder learn."""
        self.encoder.requires_grad_(False)
        self.layers[max(len(self.layers) - count, 0) :].requires_grad_(True)
        self.train(self.training)

    def train(self, mode: bool = True) -> Self:
        """A frozen part has no dropout, so it gives the same states in training as afterwards."""
        super().train(mode)
        for part in (self.encoder.embeddings, *self.layers):
            part.train(mode and next(part.parameters()).requires_grad)
        return self

    def forward(self, texts: Sequence[str], contexts: Sequence[str]) -> torch.Tensor:
        output = self.encoder(**self._inputs(texts, contexts))
        first_token = output.pooler_output if self.encoder.pooler else output.last_hidden_state[:, 0]
        logits: torch.Tensor = self.head(first_token)
        return logits

    @torch.no_grad()
    def frozen_states(self, texts: Sequence[str], contexts: Sequence[str]) -> list[torch.Tensor]:
        """The lower half of `forward`: each text's token states after the frozen layers, without padding."""
        inputs = self._inputs(texts, contexts)
        is_token = inputs["attention_mask"].bool()
        states = self.encoder.embeddings(input_ids=inputs["input_ids"], token_type_ids=inputs.get("token_type_ids"))
        states = _through(self.layers[: self.frozen_layers], states, is_token)
        if self.frozen_layers == len(self.layers):  # the head reads only the first token
            states, is_token = states[:, :1], is_token[:, :1]
        return [text_states[kept].float().cpu() for text_states, kept in zip(states, is_token, strict=True)]

    def from_frozen_states(self, frozen: list[torch.Tensor]) -> torch.Tensor:
        """The upper half of `forward`, for a head that doesn't use the pooler."""
        states = pad_sequence(frozen, batch_first=True).to(self.encoder.device)
        lengths = torch.tensor([len(text_states) for text_states in frozen], device=states.device)
        is_token = torch.arange(states.shape[1], device=states.device) < lengths[:, None]
        logits: torch.Tensor = self.head(_through(self.layers[self.frozen_layers :], states, is_token)[:, 0])
        return logits

    def _inputs(self, texts: Sequence[str], contexts: Sequence[str]) -> dict[str, torch.Tensor]:
        return tokenised(self.encoder, self._tokenizer, texts, self._length, contexts if self._context else None)
