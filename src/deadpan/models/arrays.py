"""Named arrays as safetensors bytes."""

from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]


def pack(arrays: Arrays) -> bytes:
    return safetensors.numpy.save({name: np.ascontiguousarray(array) for name, array in arrays.items()})


def unpack_all(content: bytes) -> Arrays:
    arrays = safetensors.numpy.load(content)
    if odd := [name for name, array in arrays.items() if not np.isfinite(array).all()]:
        raise ValueError(f"array {odd[0]!r} should hold finite numbers")
    return arrays


def unpack(content: bytes, shapes: dict[str, tuple[int, ...]]) -> dict[str, NDArray[np.float32]]:
    arrays = unpack_all(content)
    if odd := [name for name, shape in shapes.items() if arrays[name].shape != shape]:
        raise ValueError(f"array {odd[0]!r} should have the shape {shapes[odd[0]]}")
    return {name: arrays[name].astype(np.float32) for name in shapes}
