"""A transformer's layers as an ONNX graph, built straight from its weights.

The graph takes `embeddings`, [sequences, length, width], and gives `states`, [tokens, width].
Sequences in a batch have one length, so there is no padding and no mask.
"""

import itertools
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np
import onnx
from onnx import helper

from qe_tf.encoders import quantisation
from qe_tf.encoders.checkpoint import Checkpoint

_OPSETS = {"": 20, "com.microsoft": 1}
_IR_VERSION = 9
_WEIGHTS_FILE = "weights.bin"
_ALIGNMENT = 64
# Shapes and other small constants stay in the graph, where the runtime's optimiser reads them.
_LARGEST_INLINE_BYTES = 1024


def write(
    path: Path,
    checkpoint: Checkpoint,
    layers: tuple[int, ...],
    calibration: Mapping[str, np.ndarray] | None = None,
    expose_inputs: bool = False,
) -> None:
    """Writes the graph to `path`, and its weights beside it.

    Args:
        path: The file to write.
        checkpoint: The weights.
        layers: The layers whose states it gives, side by side. It is cut after the highest.
        calibration: Typical inputs to each dense layer, [tokens, inputs], by its name. With them
            the graph is in 8 bits, and without in single precision.
        expose_inputs: Whether the outputs are instead the dense layers' inputs, under their names.
    """
    with path.with_name(_WEIGHTS_FILE).open("wb") as weights_file:
        graph = _Graph(checkpoint, calibration, weights_file)
        outputs = {"states": graph.transformer(layers)}
    onnx.save(graph.model(graph.dense_inputs if expose_inputs else outputs), path)


class _Graph:
    """Collects nodes. Each method takes and returns the names of values, mostly [tokens, width]."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        calibration: Mapping[str, np.ndarray] | None,
        weights_file: BinaryIO,
    ) -> None:
        self._checkpoint, self._architecture = checkpoint, checkpoint.architecture
        self._calibration, self._weights_file = calibration, weights_file
        self._width = checkpoint.tensor("positions").shape[1]
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._numbers = itertools.count()
        self.dense_inputs: dict[str, str] = {}

    def model(self, outputs: Mapping[str, str]) -> onnx.ModelProto:
        """The finished model, with each output under its key."""
        named = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        shape: list[str | int] = ["sequences", "length", self._width]
        graph = helper.make_graph(
            self._nodes + named,
            "transformer",
            [helper.make_tensor_value_info("embeddings", onnx.TensorProto.FLOAT, shape)],
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)

    def transformer(self, layers: tuple[int, ...]) -> str:
        """The states after each of the `layers`, counted from 1, side by side."""
        x = self._reshape("embeddings", -1, self._width)
        if not self._architecture.causal:
            x = self._norm("embedding_norm", x)
        after = {}
        for layer in range(max(layers)):
            for block, norm in (
                (self._attention, f"{layer}.attention_norm"),
                (self._feed_forward, f"{layer}.output_norm"),
            ):
                if self._architecture.causal:
                    x = self._node("Add", x, block(layer, self._norm(norm, x)))
                else:
                    x = self._norm(norm, self._node("Add", x, block(layer, x)))
            after[layer + 1] = x
        return self._node("Concat", *(after[layer] for layer in layers), axis=1)

    def _attention(self, layer: int, x: str) -> str:
        parts = ["query_key_value"] if self._architecture.causal else ["query", "key", "value"]
        projected = self._dense(x, *(f"{layer}.{part}" for part in parts))
        split = [f"{projected}_{part}" for part in ("query", "key", "value")]
        self._nodes.append(helper.make_node("Split", [projected], split, axis=1, num_outputs=3))
        shape = self._node("Shape", "embeddings")
        mixed = self._node(
            "MultiHeadAttention",
            *(self._node("Reshape", part, shape) for part in split),
            domain="com.microsoft",
            num_heads=self._architecture.heads,
            unidirectional=int(self._architecture.causal),
        )
        return self._dense(self._reshape(mixed, -1, self._width), f"{layer}.attention_output")

    def _feed_forward(self, layer: int, x: str) -> str:
        hidden = self._dense(x, f"{layer}.intermediate")
        hidden = self._node("Gelu", hidden, approximate=self._architecture.gelu)
        return self._dense(hidden, f"{layer}.output")

    def _norm(self, name: str, x: str) -> str:
        gain, bias = (self._checkpoint.tensor(f"{name}.{part}") for part in ("weight", "bias"))
        return self._node("LayerNormalization", x, gain, bias, epsilon=self._architecture.epsilon)

    def _dense(self, x: str, *names: str) -> str:
        """The named dense layers' outputs, side by side."""
        weights, bias = map(np.hstack, zip(*map(self._checkpoint.dense, names), strict=True))
        self.dense_inputs[names[0]] = x
        if self._calibration is None:
            return self._node("Gemm", x, weights, bias)
        layer = quantisation.QuantisedDense.of(weights, bias, self._calibration[names[0]])
        x = self._node("Mul", self._node("Sub", x, layer.centre), layer.gain)
        x = self._node("MatMul", self._reshape(x, -1, len(layer.rotation)), layer.rotation)
        return self._node(
            "Add", self._product(self._reshape(x, -1, len(weights)), layer), layer.bias
        )

    def _product(self, x: str, layer: quantisation.QuantisedDense) -> str:
        """`x` times the weights, in integers. Each token has its own scale, whatever its batch."""
        peak = self._node("ReduceMax", self._node("Abs", x), np.array([1]))
        peak = self._node("Max", peak, np.array(1e-12, np.float32))
        scale = self._node("Div", peak, np.array(quantisation.LARGEST, np.float32))
        one, zero_point = np.array(1, np.float32), np.array(128, np.uint8)
        flat = self._reshape(scale, -1)
        zero_points = self._node("Expand", zero_point, self._node("Shape", flat))
        rounded = self._node("QuantizeLinear", x, flat, zero_points, axis=0)
        product = self._node(
            "MatMulIntegerToFloat",
            *(rounded, layer.weights, one, layer.scales, zero_point),
            domain="com.microsoft",
        )
        return self._node("Mul", product, scale)

    def _reshape(self, x: str, *shape: int) -> str:
        return self._node("Reshape", x, np.array(shape, np.int64))

    def _node(
        self, operator: str, *inputs: str | np.ndarray, domain: str = "", **attributes: float | str
    ) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}{next(self._numbers)}"
        node = helper.make_node(operator, names, [output], domain=domain)
        node.attribute.extend(itertools.starmap(helper.make_attribute, attributes.items()))
        self._nodes.append(node)
        return output

    def _constant(self, array: np.ndarray) -> str:
        tensor = onnx.numpy_helper.from_array(array, f"constant{next(self._numbers)}")
        if array.nbytes > _LARGEST_INLINE_BYTES:
            self._weights_file.write(bytes(-self._weights_file.tell() % _ALIGNMENT))
            offset = self._weights_file.tell()
            length = self._weights_file.write(tensor.raw_data)
            onnx.external_data_helper.set_external_data(tensor, _WEIGHTS_FILE, offset, length)
            tensor.ClearField("raw_data")
            # A copy, since protobuf holds a cleared field's memory for as long as its message.
            tensor = onnx.TensorProto.FromString(tensor.SerializeToString())
        self._constants.append(tensor)
        return tensor.name
