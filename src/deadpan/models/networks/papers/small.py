"""The networks that start from nothing: Šandor and Bagić Babac's BiLSTM, and a branch of the fuzzy ensemble."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence

_PADDING, _UNKNOWN = 0, 1
_WIDTH = 16


class BiLstm(nn.Module):
    """Reads the first `length` words of a cleaned text, and `numbers` numeric features."""

    def __init__(self, words: Sequence[str], numbers: int, length: int) -> None:
        super().__init__()
        self._ids = {word: index for index, word in enumerate(words, 2)}
        self._length = length
        self.embedding = nn.Embedding(len(words) + 2, _WIDTH, padding_idx=_PADDING)
        with torch.no_grad():
            self.embedding.weight.uniform_(-0.05, 0.05)  # as Keras starts them
            self.embedding.weight[[_PADDING, _UNKNOWN]] = 0  # these are never trained, so they must say nothing
        self.lstm = nn.LSTM(_WIDTH, _WIDTH, batch_first=True, bidirectional=True)
        last = [nn.Linear(24, 12), nn.ReLU(), nn.Linear(12, 1)] if numbers else [nn.Linear(24, 1)]
        self.head = nn.Sequential(nn.Linear(2 * _WIDTH + numbers, 24), nn.ReLU(), *last)

    def forward(self, cleaned: Sequence[str], numbers: torch.Tensor) -> torch.Tensor:
        """Two logits for each text, of which the first is zero: that is one sigmoid unit."""
        device = self.embedding.weight.device
        ids = [
            [self._ids.get(word, _UNKNOWN) for word in text.split()[: self._length]] or [_PADDING] for text in cleaned
        ]
        padded = pad_sequence([torch.tensor(text_ids) for text_ids in ids], batch_first=True).to(device)
        lengths = torch.tensor(list(map(len, ids)))
        packed = pack_padded_sequence(self.embedding(padded), lengths, batch_first=True, enforce_sorted=False)
        _, ((forwards, backwards), _) = self.lstm(packed)
        logit = self.head(torch.cat([forwards, backwards, numbers.to(device)], dim=1))
        return nn.functional.pad(logit, (1, 0))


def make_branch(width: int, dropout: float = 0.0) -> nn.Sequential:
    """From `width` features to two logits."""
    hidden = [nn.Linear(width, 128), nn.ReLU(), nn.Dropout(dropout), nn.Linear(128, 64), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*hidden, nn.Linear(64, 2))
