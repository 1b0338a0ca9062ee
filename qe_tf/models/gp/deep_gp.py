"""A doubly stochastic deep Gaussian process (Salimbeni and Deisenroth 2017)."""

from typing import Any, ClassVar

import numpy as np

from qe_tf.core.backend import compiled, gp_precision, tf
from qe_tf.core.state import Arrays
from qe_tf.models import training_loop
from qe_tf.models.gp.inducing import choose_points
from qe_tf.models.gp.kernels import SquaredExponential
from qe_tf.models.gp.layers import (
    Layers,
    TrainableLayers,
    initial_posterior,
    label_variance,
    propagate,
)
from qe_tf.models.gp.posterior import JITTER
from qe_tf.models.protocol import model
from qe_tf.models.regressor import Moments, Predictor, Regressor, Rows
from qe_tf.settings import setting

# A hidden layer starts as its prior mean: a small kernel variance, and almost no posterior spread.
_HIDDEN_VARIANCE = 0.05
_HIDDEN_SPREAD = 1e-5  # As in Salimbeni and Deisenroth.
_LAST_SPREAD = 0.1


@model
class DeepGP(Regressor[Layers]):
    """Hidden layers pass their input on and learn a correction. Literal values are the author's."""

    layers: int = setting(3, "GP layers.", least=1, below=6)
    width: int = setting(17, "Most outputs of a hidden layer.", least=1)
    inducing_points: int = setting(100, "Inducing points.", least=1)
    lengthscale: float = setting(0.0, "Initial lengthscale; 0 is the root of the feature count.")
    samples: int = setting(20, "Monte Carlo samples in a prediction.", least=2)
    precision: str = setting("float32", "Float type.", literal="float64", choices=tuple(JITTER))
    mean_field: bool = setting(True, "Give hidden layers diagonal posteriors.", literal=False)
    epochs: int = training_loop.epochs_setting(10, literal=64)
    learning_rate: float = training_loop.rate_setting(0.04, literal=0.01)
    batch_size: int = training_loop.batch_setting(384, literal=128)
    anneal: bool = training_loop.anneal_setting()

    uses_dev: ClassVar[bool] = True
    _block_rows: ClassVar[int] = 512

    def _initial_layers(self, X: np.ndarray, y: np.ndarray) -> Layers:
        projection = np.eye(X.shape[1])
        if X.shape[1] > self.width:  # The leading principal components.
            projection = np.linalg.eigh(X.T @ X)[1][:, -self.width :]
        points = choose_points(X, self.inducing_points, self.seed)
        projected = points @ projection.astype(self.precision)
        inputs = [points, *[projected] * (self.layers - 1)]
        hidden = [(_HIDDEN_VARIANCE, projection.shape[1], _HIDDEN_SPREAD)] * (self.layers - 1)
        shapes = [*hidden, (label_variance(y), 1, _LAST_SPREAD)]
        posteriors = []
        for Z, (variance, outputs, spread) in zip(inputs, shapes, strict=True):
            kernel = SquaredExponential.initial(Z.shape[1], True, self.lengthscale, variance)
            posteriors.append(initial_posterior(kernel, Z, outputs, spread))
        return Layers(tuple(posteriors), label_variance(y), projection, len(X))

    def _fit(self, train: Rows, dev: Rows) -> Layers:
        start = self._initial_layers(*train)
        with gp_precision(self.precision, JITTER[self.precision]):
            layers = TrainableLayers(start, self.mean_field)
            X, y, X_dev = (tf.constant(array, self.precision) for array in (*train, dev[0]))
            dev_means = compiled(lambda: layers.latent(X_dev)[0])

            def loss(rows: Any, seed: Any) -> Any:
                return layers.loss(tf.gather(X, rows), tf.gather(y, rows), seed)

            def dev_error() -> float:
                return training_loop.squared_error(dev_means(), dev[1])

            schedule = training_loop.Schedule.of(self)
            training_loop.minimise(loss, layers.variables, len(X), schedule, dev_error)
            return layers.fitted()

    def _restore(self, state: Arrays) -> Layers:
        return Layers.from_state(state)

    def _predictor(self, learned: Layers) -> Predictor:
        first, *later = learned.predictors(JITTER[self.precision])
        # Every row meets the same noise, in mirrored pairs, so its batch does not matter.
        shape = (self.samples // 2, self.layers, len(learned.posteriors[0].q_sqrt))
        draws = np.random.default_rng(self.seed).standard_normal(shape)
        draws = np.concatenate([draws, -draws]) if later else draws[:1]

        def predict(X: np.ndarray) -> Moments:
            start = first(X)

            def path(draw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
                return propagate(start, later, lambda index, _: draw[index], np)

            means, variances = np.stack([path(draw) for draw in draws], axis=1)[..., 0]
            return means.mean(axis=0), means.var(axis=0) + variances.mean(axis=0) + learned.noise

        return predict

    def to_gpflux(self) -> Any:
        """The fitted `gpflux.models.DeepGP`, from raw features [rows, features] to raw labels.

        Each call samples the hidden layers once; our prediction is the mixture of many calls.
        """
        scaling, layers = self._fitted_parts()
        return layers.to_gpflux(scaling, JITTER[self.precision])
