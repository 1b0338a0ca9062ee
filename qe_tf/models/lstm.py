"""Stacked LSTMs over a few steps, unrolled, in NumPy or TensorFlow."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from qe_tf.models import dense


def initial_weights(
    inputs: int, width: int, layers: int, outputs: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """In Keras's layout and with its initial values; a dense layer comes last."""
    weights = []
    for layer in range(layers):
        recurrent = np.linalg.qr(rng.standard_normal((4 * width, width)))[0].T
        bias = np.repeat([0, 1, 0, 0], width)
        weights += [dense.glorot(width if layer else inputs, 4 * width, rng), recurrent, bias]
    weights += [dense.glorot(width, outputs, rng), np.zeros(outputs)]
    return [np.ascontiguousarray(weight, np.float32) for weight in weights]


def forward(steps: Sequence[Any], weights: Sequence[Any], library: Any, sigmoid: Callable) -> Any:
    """The output after the last of `steps`, each [rows, inputs]."""
    for layer in range(len(weights) // 3):
        kernel, recurrent, bias = weights[3 * layer : 3 * layer + 3]
        outputs: list[Any] = []
        cell: Any = None
        for step in steps:
            gates = step @ kernel + bias
            if outputs:  # The first step's state is zero, so its product is skipped.
                gates += outputs[-1] @ recurrent
            keep_in, keep_old, update, show = library.split(gates, 4, axis=1)
            added = sigmoid(keep_in) * library.tanh(update)
            cell = sigmoid(keep_old) * cell + added if outputs else added
            outputs.append(sigmoid(show) * library.tanh(cell))
        steps = outputs
    return steps[-1] @ weights[-2] + weights[-1]
