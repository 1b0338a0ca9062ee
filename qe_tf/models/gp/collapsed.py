"""GPflow's collapsed bound (Titsias 2009), with its large products done by NumPy.

TensorFlow multiplies float64 matrices at half NumPy's speed, and differentiates AAᵀ with twice the
products that it needs. Importing this module imports TensorFlow.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from qe_tf.core.backend import gpflow, tf
from qe_tf.models.gp.posterior import whiten


class CollapsedGP(gpflow.models.SGPR):
    """An `SGPR` with zero mean, one output and the same noise for every row."""

    def elbo(self) -> Any:
        """The same bound as `SGPR.elbo`, with the same gradients."""
        (X, y), points = self.data, self.inducing_variable.Z
        noise, identity = self.likelihood.variance, tf.eye(points.shape[0], dtype=X.dtype)
        root = tf.linalg.cholesky(self.kernel(points) + gpflow.default_jitter() * identity)
        covariances = self.kernel(X, points)
        gram = _whitened_gram(root, covariances)
        precision_root = tf.linalg.cholesky(identity + gram / noise)
        projected = tf.linalg.triangular_solve(root, tf.matmul(covariances, y, transpose_a=True))
        explained = tf.linalg.triangular_solve(precision_root, projected)

        misfit = tf.reduce_sum(y**2) - tf.reduce_sum(explained**2) / noise
        lost_variance = tf.reduce_sum(self.kernel(X, full_cov=False)) - tf.linalg.trace(gram)
        return (
            -0.5 * X.shape[0] * tf.math.log(2 * math.pi * noise)
            - tf.reduce_sum(tf.math.log(tf.linalg.diag_part(precision_root)))
            - 0.5 * (misfit + lost_variance) / noise
        )


@tf.custom_gradient
def _whitened_gram(root: Any, covariances: Any) -> tuple[Any, Callable]:
    """AAᵀ [points, points], where A = root⁻¹ · covariancesᵀ for covariances [rows, points]."""

    def forward(root: np.ndarray, covariances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        whitened = whiten(root, covariances).T
        return whitened, whitened.T @ whitened

    whitened, gram = tf.numpy_function(forward, [root, covariances], [root.dtype] * 2)

    def gradients(upstream: Any) -> tuple[Any, Any]:
        shared = tf.linalg.triangular_solve(root, upstream + tf.transpose(upstream), adjoint=True)
        by_covariance = tf.numpy_function(np.matmul, [whitened, tf.transpose(shared)], root.dtype)
        by_root = -tf.linalg.band_part(shared @ gram, -1, 0)
        return by_root, tf.ensure_shape(by_covariance, covariances.shape)

    return tf.ensure_shape(gram, root.shape), gradients
