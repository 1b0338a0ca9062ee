"""Parts of a network over words, whose one forward pass runs in NumPy and in TensorFlow."""

import dataclasses
from collections.abc import Callable
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from scipy.special import expit

from qe_tf.core.backend import tf
from qe_tf.core.state import Fitted
from qe_tf.models.networks import dense

# A NumPy array or a TensorFlow tensor.
Tensor = Any
Nested = TypeVar("Nested")


class Operations(NamedTuple):
    """What the forward pass asks of NumPy or TensorFlow.

    Attributes:
        to_float32: Converts half precision.
        clip: Keeps values between two bounds.
        join: Sets matrices side by side.
        relu: The activation.
        tanh: Likewise.
        sigmoid: Likewise.
        exp: The exponential.
        log: The natural logarithm.
        take: The rows of a matrix at some positions, where one past the end gives zeros.
        row_sums: Adds up each row of a matrix, into one column.
        sum_runs: Adds up the rows of a matrix by their numbers, which rise from 0 with no gap.
        dropout: Drops values in training. Its second argument numbers the place in the network.
    """

    to_float32: Callable[[Tensor], Tensor]
    clip: Callable[[Tensor, float, float], Tensor]
    join: Callable[[list[Tensor]], Tensor]
    relu: Callable[[Tensor], Tensor]
    tanh: Callable[[Tensor], Tensor]
    sigmoid: Callable[[Tensor], Tensor]
    exp: Callable[[Tensor], Tensor]
    log: Callable[[Tensor], Tensor]
    take: Callable[[Tensor, Tensor], Tensor]
    row_sums: Callable[[Tensor], Tensor]
    sum_runs: Callable[[Tensor, Tensor], Tensor]
    dropout: Callable[[Tensor, int], Tensor]


NUMPY = Operations(
    to_float32=lambda values: values.astype(np.float32),
    clip=np.clip,
    join=np.hstack,
    relu=lambda values: np.maximum(values, 0),
    tanh=np.tanh,
    sigmoid=expit,
    exp=np.exp,
    log=np.log,
    take=lambda values, rows: np.pad(values, [(0, 1), (0, 0)])[rows],
    row_sums=lambda values: values.sum(axis=1, keepdims=True),
    sum_runs=lambda values, run: np.add.reduceat(values, np.flatnonzero(np.diff(run, prepend=-1))),
    dropout=lambda values, _: values,
)


@dataclasses.dataclass(frozen=True, eq=False)
class Layer(Fitted):
    """A dense layer: a kernel [inputs, outputs] and a bias [outputs]."""

    kernel: np.ndarray
    bias: np.ndarray

    @classmethod
    def initial(cls, inputs: int, outputs: int, rng: np.random.Generator) -> Self:
        """An untrained layer."""
        return cls(dense.glorot(inputs, outputs, rng), np.zeros(outputs, np.float32))

    def __call__(self, values: Tensor) -> Tensor:
        return values @ self.kernel + self.bias


def in_graph(read: Callable[[np.ndarray], Nested], positions: Tensor) -> Nested:
    """`read(positions)`, which gives nested tuples of arrays, as a step of a TensorFlow graph."""
    example = read(np.zeros(1, np.int32))
    arrays = tf.nest.flatten(example)
    tensors = tf.numpy_function(
        lambda own: tf.nest.flatten(read(own)), [positions], [array.dtype for array in arrays]
    )
    for tensor, array in zip(tensors, arrays, strict=True):
        tensor.set_shape([None] * array.ndim)
    return tf.nest.pack_sequence_as(example, tensors)


def tensorflow_operations(dropout: Callable[[Tensor, int], Tensor]) -> Operations:
    """What the forward pass needs to run in TensorFlow."""
    return Operations(
        to_float32=lambda values: tf.cast(values, tf.float32),
        clip=tf.clip_by_value,
        join=lambda parts: tf.concat(parts, axis=1),
        relu=tf.nn.relu,
        tanh=tf.tanh,
        sigmoid=tf.sigmoid,
        exp=tf.exp,
        log=tf.math.log,
        take=lambda values, rows: tf.gather(tf.pad(values, [(0, 1), (0, 0)]), rows),
        row_sums=lambda values: tf.reduce_sum(values, axis=1, keepdims=True),
        sum_runs=tf.math.segment_sum,
        dropout=dropout,
    )
