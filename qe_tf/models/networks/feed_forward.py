"""Feed-forward networks."""

from typing import Any, ClassVar

import numpy as np

from qe_tf.core.backend import tf, tf_keras
from qe_tf.core.state import Arrays
from qe_tf.models import training_loop
from qe_tf.models.networks import dense
from qe_tf.models.protocol import model
from qe_tf.models.regressor import Learned, Predictor, Regressor, Rows
from qe_tf.settings import setting


@model
class PerceptronRegressor(Regressor[Learned]):
    """The settings of a model that trains a `dense.Perceptron` with one output."""

    scale_labels: bool = setting(True, "Standardise the labels while training.", literal=False)
    layers: int = setting(1, "Hidden layers.", least=1)
    width: int = setting(512, "Units in each hidden layer.", least=1)
    dropout: float = setting(0.5, "Share of units dropped.", below=1)
    epochs: int = training_loop.epochs_setting(80, literal=250)
    learning_rate: float = training_loop.rate_setting(3e-3, literal=1e-4)
    batch_size: int = training_loop.batch_setting(256, literal=128)
    anneal: bool = training_loop.anneal_setting()

    uses_dev: ClassVar[bool] = True
    _block_rows: ClassVar[int] = 512

    def _perceptron(self, inputs: int) -> dense.Perceptron:
        sizes = [inputs, *[self.width] * self.layers, 1]
        return dense.Perceptron(sizes, self.dropout, self.batch_size, self.seed)


@model
class Network(PerceptronRegressor[dense.Weights]):
    """ReLU layers with dropout, trained on squared error. Literal values are the author's."""

    def _fit(self, train: Rows, dev: Rows) -> dense.Weights:
        X, y, X_dev = (tf.constant(array, tf.float32) for array in (*train, dev[0]))
        network = self._perceptron(X.shape[1])

        def loss(rows: Any, seed: Any) -> Any:
            predicted = network(tf.gather(X, rows), seed)[:, 0]
            return tf.reduce_mean(tf.square(predicted - tf.gather(y, rows)))

        def dev_error() -> float:
            return training_loop.squared_error(network(X_dev), dev[1])

        schedule = training_loop.Schedule.of(self)
        training_loop.minimise(loss, network.variables, len(X), schedule, dev_error)
        return dense.Weights.of(network.variables)

    def _restore(self, state: Arrays) -> dense.Weights:
        return dense.Weights.from_state(state)

    def _predictor(self, learned: dense.Weights) -> Predictor:
        weights = learned.astype(np.float64)
        return lambda X: (dense.predict(X, weights)[:, 0], None)

    def to_keras(self) -> Any:
        """The fitted `tf_keras.Model`, from raw features [rows, features] to labels [rows, 1]."""
        scaling, weights = self._fitted_parts()
        return tf_keras.Sequential(
            [
                tf_keras.Input((self.n_features_in_,), dtype="float64"),
                scaling.keras_input_layer(),
                *dense.to_keras(weights, self.dropout).layers,
                scaling.keras_output_layer(),
            ]
        )


@model
class DeepNetwork(Network):
    """The same with three hidden layers."""

    layers: int = setting(3, "Hidden layers.", least=1)
    epochs: int = training_loop.epochs_setting(24, literal=250)
    learning_rate: float = training_loop.rate_setting(4e-3, literal=1e-4)
