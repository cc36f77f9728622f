"""A frozen encoder's linear layers, run by oneDNN. PyTorch's own choice, MKL, is slow on AMD processors."""

from typing import Any

import torch


class _Linear(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self._weight, self._bias = layer.weight.detach().to_mkldnn(), layer.bias.detach().to_mkldnn()

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(states.to_mkldnn(), self._weight, self._bias).to_dense()


def for_inference(encoder: Any) -> Any:
    """Changes `encoder`, which then can't be trained or saved."""
    if encoder.device.type == "cpu" and torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available():
        for name in [name for name, module in encoder.named_modules() if isinstance(module, torch.nn.Linear)]:
            encoder.set_submodule(name, _Linear(encoder.get_submodule(name)))
    return encoder
