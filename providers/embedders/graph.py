"""Turns a BERT or XLM-R checkpoint into an int8 ONNX graph, with no torch.

The table of token embeddings, nine tenths of a multilingual model, stays outside the graph in a file, of which
only the rows of tokens that really occur are ever read.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (lets numpy read bfloat16)
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from providers.embedders.base import Vectors
from providers.embedders.prepared import PROBE_WIDTH

CONTRIB = "com.microsoft"  # ONNX Runtime's fused operators
ATTENTION, INT8_PRODUCT = "MultiHeadAttention", "DynamicQuantizeMatMul"
# It may be left out. But where ONNX Runtime 1.23 makes the weights unsigned to avoid an overflow, it then goes wrong.
ZERO_POINT = np.zeros((), np.int8)


class Graph:
    def __init__(self, weights: Mapping[str, Any], config: Mapping[str, Any]) -> None:
        self._weights, self._config = weights, config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def model(self) -> onnx.ModelProto:
        """Takes the token and position embeddings of one text, and gives the last layer's states."""
        states = self._residual("tokens", "positions", "embeddings.LayerNorm")
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{number}")
        return self._finished(["tokens", "positions"], states)

    def overflow_probe(self) -> onnx.ModelProto:
        """Sums its input times the largest int8 weights, which goes wrong on x86 processors that lack VNNI."""
        self._weights = {"probe.weight": np.ones((1, PROBE_WIDTH)), "probe.bias": np.zeros(1)}
        return self._finished(["ones"], self._linear("ones", "probe"))

    def _finished(self, inputs: list[str], output: str) -> onnx.ModelProto:
        *given, result = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None, None]) for name in (*inputs, output)
        )
        graph = helper.make_graph(self._nodes, "encoder", given, [result], self._constants)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(CONTRIB, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)

    def _layer(self, states: str, name: str) -> str:
        projected = (self._linear(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value"))
        attended = self._add(ATTENTION, *projected, num_heads=self._config["num_attention_heads"])
        mixed = self._linear(attended, f"{name}.attention.output.dense")
        states = self._residual(mixed, states, f"{name}.attention.output.LayerNorm")
        hidden = self._add("Gelu", self._linear(states, f"{name}.intermediate.dense"))
        return self._residual(self._linear(hidden, f"{name}.output.dense"), states, f"{name}.output.LayerNorm")

    def _linear(self, states: str, name: str) -> str:
        matrix = self._tensor(f"{name}.weight").T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-9) / 127  # one for each output channel
        quantized = np.rint(matrix / scales).astype(np.int8)
        return self._add(INT8_PRODUCT, states, quantized, scales, ZERO_POINT, self._tensor(f"{name}.bias"))

    def _residual(self, states: str, skipped: str, name: str) -> str:
        gain, bias = self._tensor(f"{name}.weight"), self._tensor(f"{name}.bias")
        # The fused SkipLayerNormalization is not vectorised, and took a third of the whole pass.
        summed = self._add("Add", states, skipped, domain="")
        return self._add("LayerNormalization", summed, gain, bias, domain="", epsilon=self._config["layer_norm_eps"])

    def _tensor(self, name: str) -> Vectors:
        return np.asarray(self._weights[name], np.float32)

    def _add(self, operator: str, *inputs: Any, domain: str = CONTRIB, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, array: Any) -> str:
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), f"weight_{len(self._constants)}"))
        return self._constants[-1].name


def with_zero_points(file: Path) -> bytes:
    """The graph in that file, which may have been prepared with none."""
    model = onnx.load(file)
    for node in model.graph.node:
        if node.op_type == INT8_PRODUCT and not node.input[3]:
            node.input[3] = f"{node.output[0]}_zero"
            model.graph.initializer.append(numpy_helper.from_array(ZERO_POINT, node.input[3]))
    return bytes(model.SerializeToString())


def for_pooling(file: Path, first_token_only: bool) -> bytes:
    """The same graph, less what pooling would throw away: a seventh of the work in a model of six layers."""
    model = onnx.load(file)
    if first_token_only:
        # In the last layer the other tokens are still attended to, but need no states of their own.
        nodes = list(model.graph.node)
        attention = [node for node in nodes if node.op_type == ATTENTION][-1]
        place, query = next((place, node) for place, node in enumerate(nodes) if node.output[0] == attention.input[0])
        states = query.input[0]
        residual = next(node for node in nodes if node.op_type == "Add" and node.input[1] == states)
        query.input[0] = residual.input[1] = "first_token"
        for name, value in (("zero", 0), ("one", 1)):
            model.graph.initializer.append(numpy_helper.from_array(np.array([value], np.int64), name))
        model.graph.node.insert(place, helper.make_node("Slice", [states, "zero", "one", "one"], ["first_token"]))
    return bytes(model.SerializeToString())


def in_floats(file: Path) -> bytes:
    """The same graph with none of the int8 arithmetic, which differs by processor and by runtime."""
    model = onnx.load(file)
    constants, nodes = {tensor.name: tensor for tensor in model.graph.initializer}, []
    for node in model.graph.node:
        if node.op_type != INT8_PRODUCT:
            nodes.append(node)
            continue
        (states, weights, scales, zero_point, bias), (output,) = node.input, node.output
        matrix = numpy_helper.to_array(constants[weights]) * numpy_helper.to_array(constants.pop(scales))
        constants[weights] = numpy_helper.from_array(matrix, weights)
        constants.pop(zero_point)
        nodes.append(helper.make_node("MatMul", [states, weights], [f"{output}_product"]))
        nodes.append(helper.make_node("Add", [f"{output}_product", bias], [output]))
    graph = helper.make_graph(nodes, "encoder", model.graph.input, model.graph.output, list(constants.values()))
    return bytes(
        helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version).SerializeToString()
    )


def convert_checkpoint(checkpoint: Path, config: Mapping[str, Any], target: Path) -> None:
    weights = {
        name.removeprefix("bert.").removeprefix("roberta."): array for name, array in load_file(checkpoint).items()
    }
    onnx.save(Graph(weights, config).model(), target / "encoder.onnx")
    onnx.save(Graph({}, config).overflow_probe(), target / "probe.onnx")
    np.save(target / "tokens.npy", weights["embeddings.word_embeddings.weight"].astype(np.float16))
    # XLM-R counts positions from after its padding token. With one text a pass, the token type is always the first.
    first = config["pad_token_id"] + 1 if config["model_type"] == "xlm-roberta" else 0
    positions = weights["embeddings.position_embeddings.weight"][first:].astype(np.float32)
    np.save(
        target / "positions.npy", positions + weights["embeddings.token_type_embeddings.weight"][0].astype(np.float32)
    )
