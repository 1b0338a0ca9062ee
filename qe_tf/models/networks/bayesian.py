"""Bayesian networks: a mean-field posterior under an N(0, I) prior."""

from typing import Any, ClassVar

import numpy as np

from qe_tf.core.backend import tf, tf_keras, tfp
from qe_tf.core.state import Arrays
from qe_tf.models import training_loop
from qe_tf.models.networks import dense
from qe_tf.models.networks.variational import VariationalNetwork, WeightPosterior
from qe_tf.models.protocol import model
from qe_tf.models.regressor import Moments, Predictor, Regressor, Rows
from qe_tf.settings import setting

_DEV_SAMPLES = 8  # Networks drawn to score an epoch; every epoch gets the same noise.


@model
class BayesianNetwork(Regressor[WeightPosterior]):
    """One hidden layer of 50, as in Cuong and Xu, who state no schedule."""

    layers: int = setting(1, "Hidden layers.", least=1)
    width: int = setting(50, "Units in each hidden layer.", least=1)
    samples: int = setting(100, "Monte Carlo samples in a prediction.", least=2)
    epochs: int = training_loop.epochs_setting(130, literal=250)
    learning_rate: float = training_loop.rate_setting(1.4e-2, literal=1e-3)
    batch_size: int = training_loop.batch_setting(1024, literal=128)
    anneal: bool = training_loop.anneal_setting()

    uses_dev: ClassVar[bool] = True

    def _fit(self, train: Rows, dev: Rows) -> WeightPosterior:
        X, y = (tf.constant(array, tf.float32) for array in train)
        sizes = [X.shape[1], *[self.width] * self.layers, 1]
        network = VariationalNetwork(sizes, train[1].std() or 1.0, self.seed)

        def loss(rows: Any, seed: Any) -> Any:
            return network.loss(tf.gather(X, rows), tf.gather(y, rows), seed, X.shape[0])

        def dev_error() -> float:
            predictor = self._monte_carlo(network.posterior(), _DEV_SAMPLES, np.float32)
            return training_loop.squared_error(predictor(dev[0].astype(np.float32))[0], dev[1])

        schedule = training_loop.Schedule.of(self)
        training_loop.minimise(loss, network.variables, len(X), schedule, dev_error)
        return network.posterior()

    def _restore(self, state: Arrays) -> WeightPosterior:
        return WeightPosterior.from_state(state)

    def _predictor(self, learned: WeightPosterior) -> Predictor:
        return self._monte_carlo(learned, self.samples, np.float64)

    def _monte_carlo(self, posterior: WeightPosterior, samples: int, dtype: type) -> Predictor:
        """Averages the same sampled networks for every row, so that its batch does not matter."""
        networks = posterior.sample(samples, self.seed, dtype)

        def predict(X: np.ndarray) -> Moments:
            draws = np.array([dense.predict(X, weights)[:, 0] for weights in networks])
            return draws.mean(axis=0), draws.var(axis=0) + posterior.noise**2

        return predict

    def to_keras(self) -> Any:
        """The fitted `tf_keras.Model` of TensorFlow Probability's layers.

        Each call on raw features [rows, features] draws one network, and gives its normal
        distribution over the labels [rows, 1]. Our prediction is the mixture of many such calls.
        The model's `losses` sum to the KL divergence from the prior.
        """
        scaling, posterior = self._fitted_parts()
        noise = np.float64(posterior.noise * scaling.label_spread)
        likelihood = tfp.layers.DistributionLambda(
            lambda mean: tfp.distributions.Normal(mean, noise),
            convert_to_tensor_fn=tfp.distributions.Distribution.mean,
            dtype="float64",
        )
        return tf_keras.Sequential(
            [
                tf_keras.Input((self.n_features_in_,), dtype="float64"),
                scaling.keras_input_layer(),
                *posterior.keras_layers(),
                scaling.keras_output_layer(),
                likelihood,
            ]
        )


@model
class DeepBayesianNetwork(BayesianNetwork):
    """The depth is unrecorded; three matches the paper's other deep models."""

    layers: int = setting(3, "Hidden layers.", least=1)
