"""Deep kernel learning: a network under a GP layer, trained end to end."""

import dataclasses
from typing import Any, Self

import numpy as np

from qe_tf.core.backend import compiled, gp_precision, tf
from qe_tf.core.state import Arrays, Fitted
from qe_tf.models import training_loop
from qe_tf.models.gp.kernels import SquaredExponential
from qe_tf.models.gp.layers import Layers, TrainableLayers, initial_posterior, label_variance
from qe_tf.models.gp.posterior import JITTER
from qe_tf.models.networks import dense
from qe_tf.models.networks.feed_forward import PerceptronRegressor
from qe_tf.models.protocol import model
from qe_tf.models.regressor import Moments, Predictor, Rows
from qe_tf.settings import setting

_JITTER = JITTER["float64"]
# The GP starts as a rising line, since a flat one would pass no gradient to the network.
_POINTS_RANGE = (-4, 4)  # Covers a new network's outputs.
_LENGTHSCALE = 2.0
_PRIOR_VARIANCE = 4  # In label variances.
_SLOPE = 0.5  # In label deviations.
_SPREAD = 0.01
_RANK_CUTOFF = 0.05  # Fitting the line more closely would start far from the prior.


@dataclasses.dataclass(frozen=True, eq=False)
class NetworkAndGP(Fitted):
    """A network with one output, and the one GP layer that reads it."""

    network: dense.Weights
    head: Layers

    def state(self) -> Arrays:
        """The arrays of both, side by side."""
        return self.network.state() | self.head.state()

    @classmethod
    def from_state(cls, state: Arrays) -> Self:
        """The parts whose `state()` is given."""
        return cls(dense.Weights.from_state(state), Layers.from_state(state))


@model
class DeepKernel(PerceptronRegressor[NetworkAndGP]):
    """The network's one output feeds a squared-exponential GP.

    Training is on the variational bound in minibatches (Wilson et al. 2016), where Cuong and Xu
    update the exact kernel once an epoch (Al-Shedivat et al. 2017).
    """

    inducing_points: int = setting(16, "Inducing points.", least=2)
    epochs: int = training_loop.epochs_setting(60, literal=500)
    learning_rate: float = training_loop.rate_setting(4.5e-3, literal=1e-4)
    batch_size: int = training_loop.batch_setting(512, literal=128)

    def _initial_head(self, labels: np.ndarray) -> Layers:
        variance = label_variance(labels)
        points = np.linspace(*_POINTS_RANGE, self.inducing_points)[:, None]
        kernel = SquaredExponential(_PRIOR_VARIANCE * variance, np.array(_LENGTHSCALE))
        line = labels.mean() + _SLOPE * np.sqrt(variance) * points
        prior = kernel.to_gpflow()(points).numpy() + _JITTER * np.eye(len(points))
        q_mu = np.linalg.lstsq(np.linalg.cholesky(prior), line, rcond=_RANK_CUTOFF)[0]
        posterior = dataclasses.replace(initial_posterior(kernel, points, 1, _SPREAD), q_mu=q_mu)
        return Layers((posterior,), variance, projection=None, train_rows=len(labels))

    def _fit(self, train: Rows, dev: Rows) -> NetworkAndGP:
        X, X_dev = (tf.constant(array, tf.float32) for array in (train[0], dev[0]))
        y = tf.constant(train[1], tf.float64)
        network = self._perceptron(X.shape[1])
        with gp_precision("float64", _JITTER):
            head = TrainableLayers(self._initial_head(train[1]))
            dev_means = compiled(lambda: head.latent(tf.cast(network(X_dev), tf.float64))[0])

            def loss(rows: Any, seed: Any) -> Any:
                hidden = tf.cast(network(tf.gather(X, rows), seed), tf.float64)
                return head.loss(hidden, tf.gather(y, rows), seed)

            def dev_error() -> float:
                return training_loop.squared_error(dev_means(), dev[1])

            variables, schedule = (
                network.variables + head.variables,
                training_loop.Schedule.of(self),
            )
            training_loop.minimise(loss, variables, len(X), schedule, dev_error)
            return NetworkAndGP(dense.Weights.of(network.variables), head.fitted())

    def _restore(self, state: Arrays) -> NetworkAndGP:
        return NetworkAndGP.from_state(state)

    def _predictor(self, learned: NetworkAndGP) -> Predictor:
        weights = learned.network.astype(np.float64)
        (head,) = learned.head.predictors(_JITTER)

        def predict(X: np.ndarray) -> Moments:
            mean, variance = head(dense.predict(X, weights))
            return mean[:, 0], variance[:, 0] + learned.head.noise

        return predict

    def to_gpflux(self) -> Any:
        """The fitted `gpflux.models.DeepGP`, from raw features [rows, features] to raw labels."""
        scaling, learned = self._fitted_parts()
        network = dense.to_keras(learned.network, self.dropout)
        return learned.head.to_gpflux(scaling, _JITTER, [scaling.keras_input_layer(), network])
