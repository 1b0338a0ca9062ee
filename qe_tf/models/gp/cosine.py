"""GPflow's cosine kernel, in less memory. Importing this module imports TensorFlow."""

import math
from typing import Any

from qe_tf.core.backend import gpflow, tf


class Cosine(gpflow.kernels.Cosine):
    """The same values, without GPflow's array of differences [rows, points, features]."""

    def K(self, X: Any, X2: Any = None) -> Any:
        """cos(a − b) is cos a · cos b + sin a · sin b, so the matrix has rank two."""

        def on_circle(rows: Any) -> Any:
            phase = 2 * math.pi * tf.reduce_sum(self.scale(rows), axis=-1)
            return tf.stack([tf.cos(phase), tf.sin(phase)], axis=-1)

        first = on_circle(X)
        if X2 is None:
            return self.variance * tf.matmul(first, first, transpose_b=True)
        return self.variance * tf.tensordot(first, on_circle(X2), [[-1], [-1]])
