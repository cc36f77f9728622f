"""A public encoder under one of the papers' heads."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import nn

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


class Transformer(nn.Module):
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
        inputs = tokenised(self.encoder, self._tokenizer, texts, self._length, contexts if self._context else None)
        states = self.encoder(**inputs)
        logits: torch.Tensor = self.head(
            states.pooler_output if self.encoder.pooler else states.last_hidden_state[:, 0]
        )
        return logits
