"""The PyTorch networks that both recipes and runtimes build."""

from collections.abc import Mapping

import safetensors.torch
import torch


def pack_weights(weights: Mapping[str, torch.Tensor]) -> bytes:
    return safetensors.torch.save({name: tensor.detach().cpu().contiguous() for name, tensor in weights.items()})


def unpack_weights(content: bytes) -> dict[str, torch.Tensor]:
    weights = safetensors.torch.load(content)
    if not all(tensor.isfinite().all() for tensor in weights.values()):
        raise ValueError("weights should be finite")
    return weights


def use_threads(threads: int | None) -> None:
    if threads:
        torch.set_num_threads(threads)
