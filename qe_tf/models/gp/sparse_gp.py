"""A sparse Gaussian process: GPflow's SVGP."""

import dataclasses
import math
from typing import Any, Self

import numpy as np
from scipy import linalg

from qe_tf.core.backend import gp_precision, gpflow, tf
from qe_tf.core.state import Arrays, Fitted, section
from qe_tf.data import splits
from qe_tf.models import training_loop
from qe_tf.models.gp import lbfgs
from qe_tf.models.gp.inducing import choose_points
from qe_tf.models.gp.kernels import KERNELS, Kernel, SquaredExponential, value_of
from qe_tf.models.gp.posterior import JITTER, Posterior, gaussian_likelihood, prior_root, whiten
from qe_tf.models.protocol import model
from qe_tf.models.regressor import Moments, Predictor, Regressor, Rows
from qe_tf.settings import setting

_JITTER = JITTER["float64"]
# The collapsed bound holds matrices [rows, points]; above this, minibatches take over.
_MAX_COLLAPSED_ROWS = 50_000
_MINIBATCHES = training_loop.Schedule(
    epochs=10, learning_rate=0.02, batch_size=1024, anneal=True, seed=0
)
# The additive kernel keeps a matrix for each feature, so it learns on fewer rows and points.
_ADDITIVE_DIVISOR = 3
_NOISE_MARGIN = 1e-9  # Lifts a noise variance that sank to its bound.
_BLOCK_ROWS = 2048


@dataclasses.dataclass(frozen=True, eq=False)
class SparseGP(Fitted):
    """An SVGP's posterior, and the variance of a standardised label about its function."""

    posterior: Posterior
    noise: float

    def state(self) -> Arrays:
        """The arrays, under the paths of GPflow's parameters, such as `kernel.lengthscales`."""
        arrays = {name.replace("/", "."): a for name, a in self.posterior.state().items()}
        arrays["inducing_variable.Z"] = arrays.pop("points")
        return arrays | {"likelihood.variance": np.array(self.noise)}

    @classmethod
    def from_state(cls, state: Arrays, kernel: type[Kernel] = SquaredExponential) -> Self:
        """The GP whose `state()` is given, which does not say what kind of kernel it has."""
        parameters = section("kernel", {name.replace(".", "/"): a for name, a in state.items()})
        posterior = Posterior(
            kernel.from_state(parameters),
            state["inducing_variable.Z"],
            state["q_mu"],
            state["q_sqrt"],
        )
        return cls(posterior, state["likelihood.variance"].item())


@model
class GaussianProcess(Regressor[SparseGP]):
    """Learns the kernel on the collapsed bound, then sets the posterior in closed form."""

    kernel: str = setting("se", "Covariance function.", choices=tuple(KERNELS))
    ard: bool = setting(True, "Learn a lengthscale for each feature.")
    lengthscale: float = setting(0.0, "Initial lengthscale; 0 is the root of the feature count.")
    noise: float = setting(0.5, "Initial noise variance.", least=1e-4)
    inducing_points: int = setting(1000, "Inducing points.", literal=500, least=1)
    fit_rows: int = setting(6000, "Most rows that the kernel is learned on; 0 is all.", literal=0)
    fit_points: int = setting(300, "Inducing points while it is learned; 0 is all.", literal=0)
    iterations: int = setting(40, "Most L-BFGS iterations.", literal=1000)

    def _fit(self, train: Rows, dev: Rows) -> SparseGP:
        X, y = train
        divisor = _ADDITIVE_DIVISOR if self.kernel == "additive" else 1
        rows = splits.sample(len(X), math.ceil(self.fit_rows / divisor), self.seed)
        count = min(math.ceil(self.fit_points / divisor) or math.inf, self.inducing_points)
        points = choose_points(X[rows], int(count), self.seed)
        start = KERNELS[self.kernel].initial(X.shape[1], self.ard, self.lengthscale, variance=1.0)
        with gp_precision("float64", _JITTER):
            learned = gpflow.models.SVGP(
                start.to_gpflow(), gaussian_likelihood(self.noise), points, num_data=len(rows)
            )
            learn = self._collapsed if len(rows) <= _MAX_COLLAPSED_ROWS else self._minibatches
            learn(learned, X[rows], y[rows, None])
            points = value_of(learned.inducing_variable.Z)
            if count < self.inducing_points:
                points = self._more_points(learned.kernel, X)
            likelihood = gaussian_likelihood(learned.likelihood.variance.numpy() + _NOISE_MARGIN)
            noise = value_of(likelihood.variance).item()
            q_mu, q_sqrt = _optimal_posterior(learned.kernel, points, noise, X, y)
            return SparseGP(
                Posterior(start.from_gpflow(learned.kernel), points, q_mu, q_sqrt), noise
            )

    def _more_points(self, kernel: Any, X: np.ndarray) -> np.ndarray:
        """Clusters in the kernel's own metric, which spends no points on ignored features."""
        scale = np.asarray(getattr(kernel, "lengthscales", 1.0))
        return choose_points(X / scale, self.inducing_points, self.seed) * scale

    def _collapsed(self, svgp: Any, X: np.ndarray, y: np.ndarray) -> None:
        """Learns the kernel, points and noise on Titsias's bound, in which q(u) is optimal."""
        from qe_tf.models.gp.collapsed import CollapsedGP

        if self.iterations:
            sgpr = CollapsedGP(
                (X, y), svgp.kernel, svgp.inducing_variable, likelihood=svgp.likelihood
            )
            lbfgs.minimise(sgpr.training_loss, sgpr.trainable_variables, self.iterations)

    def _minibatches(self, svgp: Any, X: np.ndarray, y: np.ndarray) -> None:
        """Learns the same on the SVGP's own bound."""
        inputs, labels = tf.constant(X), tf.constant(y)

        def loss(rows: Any, _: Any) -> Any:
            return svgp.training_loss((tf.gather(inputs, rows), tf.gather(labels, rows))) / len(X)

        schedule = dataclasses.replace(_MINIBATCHES, seed=self.seed)
        training_loop.minimise(loss, svgp.trainable_variables, len(X), schedule)

    def _restore(self, state: Arrays) -> SparseGP:
        return SparseGP.from_state(state, KERNELS[self.kernel])

    def _predictor(self, learned: SparseGP) -> Predictor:
        latent = learned.posterior.predictor(_JITTER)

        def predict(X: np.ndarray) -> Moments:
            mean, variance = latent(X)
            return mean[:, 0], variance[:, 0] + learned.noise

        return predict

    def to_gpflow(self) -> Any:
        """The fitted `gpflow.models.SVGP`, from raw features [rows, features] to raw labels.

        The scaling is folded into its kernel, mean function and likelihood. `kernel.base` is the
        kernel that was trained; it and `inducing_variable.Z` are in standardised units.
        """
        from qe_tf.models.gp import rescaled

        scaling, learned = self._fitted_parts()
        kernel, points = rescaled.kernel_and_points(learned.posterior, scaling, _JITTER)
        mean = gpflow.mean_functions.Constant([scaling.label_centre])
        gpflow.set_trainable(mean, False)
        return gpflow.models.SVGP(
            kernel,
            gaussian_likelihood(learned.noise, scaling.label_spread),
            points,
            mean_function=mean,
            q_mu=learned.posterior.q_mu,
            q_sqrt=learned.posterior.q_sqrt,
        )


def _optimal_posterior(
    kernel: Any, points: np.ndarray, noise: float, X: np.ndarray, y: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Titsias's optimal `q_mu` and `q_sqrt`, summed over blocks of rows to bound the memory."""
    identity = np.eye(len(points))
    root = prior_root(kernel(points).numpy(), _JITTER)
    precision, projected = identity.copy(), np.zeros(len(points))
    for start in range(0, len(X), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        whitened = whiten(root, kernel(X[rows], points).numpy())
        precision += whitened @ whitened.T / noise
        projected += whitened @ y[rows] / noise
    # Factorising the reversed matrix gives the covariance's lower root without forming it.
    reversed_root = linalg.cholesky(precision[::-1, ::-1], lower=True)
    q_sqrt = linalg.solve_triangular(reversed_root, identity, lower=True).T[::-1, ::-1]
    q_mu = q_sqrt @ (q_sqrt.T @ projected)
    return q_mu[:, None], np.ascontiguousarray(q_sqrt[None])
