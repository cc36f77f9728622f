"""Writing a BERT or RoBERTa encoder as int8 ONNX graphs of ONNX Runtime's fused operators.

Activation ranges are fixed here, not measured per batch, so a text's score doesn't depend on its neighbours.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from deadpan.features.tokens import Window
from deadpan.models.networks.pooled import Network
from deadpan.models.runtimes.graphs import graph_files

Array = NDArray[Any]
Ranges = Mapping[str, Array]  # by a linear layer's name: the lowest values of its inputs, then the highest

_FUSED = "com.microsoft"
# Without VNNI, x86 adds two uint8 * int8 products in 16 bits. Weights of seven bits can't overflow that.
_WEIGHT_LIMIT = 63
# SmoothQuant's alpha. Its usual 0.5 leaves MiniLM's logits with nearly three times the rounding error.
_SMOOTHING = 0.8


def _array(tensor: torch.Tensor) -> Array:
    return tensor.detach().cpu().float().numpy()


def _linear_layers(encoder: Any) -> dict[str, torch.nn.Linear]:
    return {name: layer for name, layer in encoder.named_modules() if isinstance(layer, torch.nn.Linear)}


def input_ranges(network: Network, windows: Iterable[Window]) -> Ranges:
    """The lowest and highest value that each input channel of each linear layer takes."""
    lows: dict[torch.nn.Module, torch.Tensor] = {}
    highs: dict[torch.nn.Module, torch.Tensor] = {}

    def record(layer: torch.nn.Module, inputs: tuple[torch.Tensor, ...]) -> None:
        low, high = inputs[0][0].aminmax(dim=0)
        lows[layer] = low.clamp(max=0).minimum(lows.get(layer, low))
        highs[layer] = high.clamp(min=0).maximum(highs.get(layer, high))

    layers = _linear_layers(network.encoder)
    hooks = [layer.register_forward_pre_hook(record) for layer in layers.values()]
    with torch.no_grad():
        for window in windows:
            network.vectors([window])  # singly, so that no padding is measured
    for hook in hooks:
        hook.remove()
    return {name: _array(torch.stack([lows[layer], highs[layer]])) for name, layer in layers.items() if layer in lows}


def _to_int8(values: Array, axis: int, limit: int) -> tuple[Array, Array]:
    scales = np.maximum(np.abs(values).max(axis, keepdims=True), 1e-8) / limit
    return np.round(values / scales).astype(np.int8), scales.astype(np.float32)


class _Graph:
    def __init__(self, encoder: Any, ranges: Ranges) -> None:
        self.ranges = {encoder.get_submodule(name): own.astype(np.float32) for name, own in ranges.items()}
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | Array | np.generic, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def quantise(self, values: str, layers: Sequence[torch.nn.Linear]) -> dict[str, Any]:
        """The operands of an integer product of `values` with the layers' weights, side by side."""
        weights = np.concatenate([_array(layer.weight) for layer in layers]).T  # (inputs, outputs)
        low, high = self.ranges[layers[0]]
        # A few channels are far larger than the rest. Part of their size moves into the weights (SmoothQuant).
        input_sizes, weight_sizes = np.maximum([np.maximum(-low, high), np.abs(weights).max(1)], 1e-3)
        shrink = input_sizes**_SMOOTHING / weight_sizes ** (1 - _SMOOTHING)
        bottom, top = (low / shrink).min(), (high / shrink).max()
        scale = np.float32(max(top - bottom, 1e-6) / 255)
        zero = np.uint8(round(-bottom / scale))
        integers, weight_scales = _to_int8(weights * shrink[:, None], 0, _WEIGHT_LIMIT)
        smoothed = self.add("Mul", values, (1 / shrink).astype(np.float32))
        return {
            "values": self.add("QuantizeLinear", smoothed, scale, zero),
            "scale": scale,
            "zero": zero,
            "weights": integers,
            "weight_scales": weight_scales[0],
            "bias": np.concatenate([_array(layer.bias) for layer in layers]),
        }

    def linear(self, values: str, layer: torch.nn.Linear) -> str:
        q = self.quantise(values, [layer])
        operands = q["values"], q["weights"], q["scale"], q["weight_scales"], q["zero"], "", q["bias"]
        return self.add("MatMulIntegerToFloat", *operands, domain=_FUSED)

    def attention(self, values: str, lengths: str, block: Any) -> str:
        q = self.quantise(values, [block.query, block.key, block.value])
        operands = q["values"], q["weights"], q["bias"], q["scale"], q["weight_scales"], lengths, q["zero"]
        return self.add("QAttention", *operands, num_heads=block.num_attention_heads, domain=_FUSED)

    def add_and_normalise(self, values: str, residual: str, norm: torch.nn.LayerNorm) -> str:
        # ONNX Runtime's SkipLayerNormalization does both, but takes five times as long.
        operands = self.add("Add", values, residual), _array(norm.weight), _array(norm.bias)
        return self.add("LayerNormalization", *operands, epsilon=norm.eps)

    def embed(self, block: Any, window: int) -> str:
        integers, scales = _to_int8(_array(block.word_embeddings.weight), 1, 127)
        words = self.add("Cast", self.add("Gather", integers, "input_ids"), to=TensorProto.FLOAT)
        words = self.add("Mul", words, self.add("Gather", scales, "input_ids"))
        length = self.add("Shape", "input_ids", start=1)
        first = getattr(block, "padding_idx", -1) + 1  # RoBERTa's positions start after its padding token's id
        positions = self.add("Slice", _array(block.position_embeddings.weight[first:][:window]), np.array([0]), length)
        types = _array(block.token_type_embeddings.weight)
        kinds = self.add("Gather", types if len(types) > 1 else types.repeat(2, 0), "token_type_ids")
        return self.add_and_normalise(self.add("Add", words, positions), kinds, block.LayerNorm)

    def layer(self, states: str, lengths: str, layer: Any) -> str:
        attended = self.linear(self.attention(states, lengths, layer.attention.self), layer.attention.output.dense)
        states = self.add_and_normalise(attended, states, layer.attention.output.LayerNorm)
        widened = self.add("Gelu", self.linear(states, layer.intermediate.dense), domain=_FUSED)
        return self.add_and_normalise(self.linear(widened, layer.output.dense), states, layer.output.LayerNorm)


def _export_layers(encoder: Any, first: int, last: int, ranges: Ranges, window: int) -> bytes:
    def token_numbers(name: str) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.INT32, ["windows", "tokens"])

    def token_states(name: str) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["windows", "tokens", encoder.config.hidden_size])

    graph = _Graph(encoder, ranges)
    lengths = graph.add("ReduceSum", "attention_mask", np.array([1]), keepdims=0)
    if first == 0:
        inputs = [token_numbers("input_ids"), token_numbers("token_type_ids")]
        states = graph.embed(encoder.embeddings, window)
    else:
        inputs, states = [token_states("states")], "states"
    for layer in encoder.encoder.layer[first:last]:
        states = graph.layer(states, lengths, layer)
    inputs.append(token_numbers("attention_mask"))
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", inputs, [token_states(states)], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    helper.set_model_props(model, {"window": str(window)})
    return bytes(model.SerializeToString())


def export_encoder(network: Network, ranges: Ranges, window: int) -> dict[str, bytes]:
    """A graph for the layers up to each head, by file name."""
    graphs = [
        _export_layers(network.encoder, *layers, ranges, window) for layers in pairwise([0, *network.head_layers])
    ]
    return dict(zip(graph_files({"graphs": len(graphs)}), graphs, strict=True))
