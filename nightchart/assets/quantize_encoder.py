"""Rewrite an encoder's graph to multiply in 8-bit integers, with the same result on every CPU.

Quantization amplifies a difference in a float's last bit, layer by layer, until it changes a
score. No operation before a quantization may therefore depend on the instruction set or on the
batch. Stored models depend on all of this arithmetic.
"""

import shutil
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper
from onnx.external_data_helper import ExternalDataInfo

from nightchart.assets.paths import QUANTIZED_GRAPH_FILE, QUANTIZED_WEIGHTS_FILE

# Without VNNI, x86 adds two products in 16 bits with saturation. 2 * 255 * 63 does not overflow.
_MAX_QUANTIZED_WEIGHT = 63
_MAX_QUANTIZED_INPUT = 127
# Within the clip limit, the normal CDF is 0.5 + x * P(x * x). The GELU error is below 0.003.
_GELU_CLIP_LIMIT = 3.2
_GELU_POLYNOMIAL = (6.7271663e-06, -0.00031033444, 0.0057384139, -0.056322205, 0.39052617)
_FLOAT, _DOUBLE = TensorProto.FLOAT, TensorProto.DOUBLE
_LAST_AXIS = np.array([-1], np.int64)

QuantizedWeights = dict[str, NDArray[np.int8]]


def save_quantized_encoder(directory: Path) -> None:
    """Write the quantized weights and graph to the encoder asset in `directory`.

    The graph is written last, so its presence means that both files are complete.
    """
    graph, weights = quantize_encoder(directory)
    files = {
        QUANTIZED_WEIGHTS_FILE: [matrix.data for matrix in weights.values()],
        QUANTIZED_GRAPH_FILE: [memoryview(graph)],
    }
    temporary_path = directory / ".draft"
    try:
        for name, buffers in files.items():
            with temporary_path.open("wb") as file:
                file.writelines(buffers)
            shutil.copymode(
                directory / "model.onnx", temporary_path
            )  # Workers may run as another user.
            temporary_path.replace(directory / name)
    finally:
        temporary_path.unlink(missing_ok=True)


def quantize_encoder(directory: Path) -> tuple[bytes, QuantizedWeights]:
    """Return the serialized graph and its int8 weights. Float weights stay in the original file."""
    model = onnx.load(directory / "model.onnx", load_external_data=False)
    rewriter = _GraphRewriter(model.graph, directory)
    rules: dict[str, Callable[[NodeProto], str]] = {
        "MatMul": rewriter.rewrite_matmul,
        "LayerNormalization": rewriter.rewrite_layer_normalization,
        "Softmax": rewriter.rewrite_in_double_precision,
        "Gelu": rewriter.rewrite_gelu,
    }
    for node in model.graph.node:
        if node.op_type in rules:
            rules[node.op_type](node)
            rewriter.nodes[-1].output[0] = node.output[0]
        else:
            rewriter.nodes.append(node)
    graph = helper.make_graph(
        rewriter.nodes, "int8", model.graph.input, model.graph.output, [*rewriter.tensors.values()]
    )
    model.graph.CopyFrom(graph)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model.SerializeToString(), rewriter.weights


class _GraphRewriter:
    """A graph builder whose rewrite methods append nodes and return the last output's name."""

    def __init__(self, graph: onnx.GraphProto, directory: Path) -> None:
        self.nodes: list[NodeProto] = []
        self.tensors = {tensor.name: tensor for tensor in graph.initializer}
        self.weights: QuantizedWeights = {}
        self._directory = directory
        self._quantize_input_cached = cache(
            self._quantize_input
        )  # Query, key and value share their input.

    def rewrite_matmul(self, node: NodeProto) -> str:
        """Rewrite a MatMul to use integers, whose sums are exact in any order."""
        values, matrix = node.input
        if matrix not in self.tensors:  # Attention has no constant matrix, and is cheap.
            return self.rewrite_in_double_precision(node)
        weight_scales = self._quantize_weights(self.tensors[matrix])
        integers, scales = self._quantize_input_cached(values)
        inputs = integers, matrix, np.float32(1), weight_scales, np.uint8(128)
        product = self._add_node("MatMulIntegerToFloat", *inputs, domain="com.microsoft")
        return self._add_node("Mul", product, scales)

    def rewrite_in_double_precision(self, node: NodeProto) -> str:
        """Compute `node` in float64, so that summation order affects only bits lost in the cast."""
        inputs = [self._add_node("Cast", name, to=_DOUBLE) for name in node.input]
        result = self._add_node(node.op_type, *inputs, **_get_attributes(node))
        return self._add_node("Cast", result, to=_FLOAT)

    def rewrite_layer_normalization(self, node: NodeProto) -> str:
        """Rewrite a LayerNormalization with only its sums in float64, which is slow."""
        values, gain, bias = node.input
        centered = self._add_node(
            "Sub", values, self._add_node("Cast", self._add_mean(values), to=_FLOAT)
        )
        variance = self._add_mean(self._add_node("Mul", centered, centered))
        standard_deviation = self._add_node(
            "Sqrt", self._add_node("Add", variance, np.float64(_get_attributes(node)["epsilon"]))
        )
        scaled = self._add_node(
            "Div", centered, self._add_node("Cast", standard_deviation, to=_FLOAT)
        )
        return self._add_node("Add", self._add_node("Mul", scaled, gain), bias)

    def rewrite_gelu(self, node: NodeProto) -> str:
        """Rewrite a GELU as a polynomial: IEEE 754 specifies sums and products exactly, not erf."""
        x = self._add_node(
            "Clip", node.input[0], np.float32(-_GELU_CLIP_LIMIT), np.float32(_GELU_CLIP_LIMIT)
        )
        square = self._add_node("Mul", x, x)
        leading_coefficient, *coefficients = map(np.float32, _GELU_POLYNOMIAL)
        total = self._add_constant(np.asarray(leading_coefficient))
        for coefficient in coefficients:
            total = self._add_node("Add", self._add_node("Mul", square, total), coefficient)
        normal_cdf = self._add_node("Add", self._add_node("Mul", x, total), np.float32(0.5))
        return self._add_node("Mul", node.input[0], normal_cdf)

    def _add_mean(self, values: str) -> str:
        return self._add_node("ReduceMean", self._add_node("Cast", values, to=_DOUBLE), _LAST_AXIS)

    def _quantize_input(self, values: str) -> tuple[str, str]:
        """Quantize `values` with one scale per token, so the result is independent of the batch."""
        max_magnitude = self._add_node("ReduceMax", self._add_node("Abs", values), _LAST_AXIS)
        scales = self._add_node("Div", max_magnitude, np.float32(_MAX_QUANTIZED_INPUT))
        scaled = self._add_node("Div", values, scales)
        return self._add_node("QuantizeLinear", scaled, np.float32(1), np.uint8(128)), scales

    def _quantize_weights(self, tensor: TensorProto) -> NDArray[np.float32]:
        """Quantize `tensor` into `self.weights`, and return the scale of each column."""
        external_data = ExternalDataInfo(tensor)
        matrix = np.memmap(
            self._directory / external_data.location,
            np.float32,
            "r",
            external_data.offset or 0,
            tuple(tensor.dims),
        )
        scales: NDArray[np.float32] = np.abs(matrix).max(axis=0) / _MAX_QUANTIZED_WEIGHT
        scaled = matrix / scales
        offset = sum(matrix.nbytes for matrix in self.weights.values())
        self.weights[tensor.name] = np.rint(scaled, out=scaled).astype(np.int8)
        tensor.data_type = TensorProto.INT8
        external_fields = {
            "location": QUANTIZED_WEIGHTS_FILE,
            "offset": offset,
            "length": matrix.size,
        }
        for entry in tensor.external_data:
            entry.value = str(external_fields[entry.key])
        return scales

    def _add_node(self, operation: str, *inputs: Any, **attributes: Any) -> str:
        """Append a node and return its output name. Each input is a tensor name or a constant."""
        names = [
            operand if isinstance(operand, str) else self._add_constant(operand)
            for operand in inputs
        ]
        output = f"int8/{len(self.nodes)}"
        self.nodes.append(helper.make_node(operation, names, [output], **attributes))
        return output

    def _add_constant(self, value: NDArray[Any]) -> str:
        name = f"int8/constant/{len(self.tensors)}"
        self.tensors[name] = numpy_helper.from_array(np.asarray(value), name)
        return name


def _get_attributes(node: NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
