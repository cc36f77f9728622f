"""From an exported encoder back to a network that can be trained. The reverse of exporting, less its rounding."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from onnx import helper, numpy_helper

from deadpan.models.networks.export import Array
from deadpan.models.runtimes.encoder import EncoderRuntime
from deadpan.models.runtimes.graphs import graph_files
from deadpan.models.scorer import Scorer

Pair = tuple[Array, Array]  # a weight and a bias


class _Graph:
    def __init__(self, content: bytes) -> None:
        graph = onnx.load_from_string(content).graph
        self._nodes = list(graph.node)
        self._makers = {node.output[0]: node for node in graph.node}
        self._constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}

    def tables(self, operator: str) -> list[Array]:
        return [self._constants[node.input[0]] for node in self._nodes if node.op_type == operator]

    def attribute(self, name: str) -> Any:
        return next(helper.get_attribute_value(a) for node in self._nodes for a in node.attribute if a.name == name)

    def norms(self) -> Iterator[Pair]:
        for node in self._nodes:
            if node.op_type == "LayerNormalization":
                yield self._constants[node.input[1]], self._constants[node.input[2]]

    def linears(self) -> Iterator[Pair]:
        """For each layer: query, key, value, the attention's output, the widening and the narrowing."""
        for node in self._nodes:
            if places := {"QAttention": (4, 2, 3), "MatMulIntegerToFloat": (3, 6, 1)}.get(node.op_type):
                scales, bias, parts = self._constants[node.input[places[0]]], node.input[places[1]], places[2]
                smoothing = self._makers[self._makers[node.input[0]].input[0]]
                weights = self._constants[node.input[1]] * scales * self._constants[smoothing.input[1]][:, None]
                yield from zip(np.split(weights.T, parts), np.split(self._constants[bias], parts), strict=True)


def restore_encoder(scorer: Scorer, runtime: EncoderRuntime, dropout: float) -> Any:
    """The encoder of an exported model, as PyTorch can train it."""
    graphs = [_Graph(scorer.files[name]) for name in graph_files(scorer.architecture.options)]
    graph = graphs[0]
    (words, word_scales, kinds), [positions] = graph.tables("Gather"), graph.tables("Slice")
    linears = [pair for own in graphs for pair in own.linears()]
    norms = [pair for own in graphs for pair in own.norms()]
    config = transformers.BertConfig.from_dict(
        {
            "vocab_size": len(words),
            "hidden_size": runtime.width,
            "num_hidden_layers": len(norms) // 2,
            "num_attention_heads": graph.attribute("num_heads"),
            "intermediate_size": len(linears[4][1]),
            "max_position_embeddings": len(positions),
            "type_vocab_size": len(kinds),
            "layer_norm_eps": graph.attribute("epsilon"),
            "hidden_dropout_prob": dropout,
            "attention_probs_dropout_prob": 0.0,
        },
        attn_implementation="eager",
    )
    encoder = transformers.BertModel(config, add_pooling_layer=False)
    embeddings = encoder.embeddings
    values = {
        embeddings.word_embeddings.weight: words * word_scales,
        embeddings.position_embeddings.weight: positions,
        embeddings.token_type_embeddings.weight: kinds,
    }
    for kind, pairs in ((torch.nn.Linear, linears), (torch.nn.LayerNorm, norms)):
        modules: list[Any] = [module for module in encoder.modules() if isinstance(module, kind)]
        for module, (weight, bias) in zip(modules, pairs, strict=True):
            values |= {module.weight: weight, module.bias: bias}
    with torch.no_grad():
        for parameter, array in values.items():
            parameter.copy_(torch.tensor(array))
    return encoder
