"""GP layers under a Gaussian likelihood, as the deep GP and the deep kernel use them."""

import dataclasses
import itertools
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np

from qe_tf.core.backend import gpflow, gpflux, tf
from qe_tf.core.state import Arrays, Fitted, prefixed, section
from qe_tf.models.gp.kernels import SquaredExponential, value_of
from qe_tf.models.gp.posterior import Latent, Posterior, gaussian_likelihood
from qe_tf.models.scaling import Scaling
from qe_tf.models.training_loop import stream_seed

# Rounding can make a variance negative, and the root of 0 has no gradient.
_MIN_SAMPLED_VARIANCE = 1e-10
# Constant labels still start with a prior that can be factorised.
_MIN_LABEL_VARIANCE = 1e-3
# Standard normal noise for the hidden layer with this index, to add to these means.
Noise = Callable[[int, Any], Any]


@dataclasses.dataclass(frozen=True, eq=False)
class Layers(Fitted):
    """The parameters of one or more squared-exponential GP layers, the last with one output.

    Attributes:
        posteriors: Each layer's, first to last.
        noise: The variance of a standardised label about the last layer's output.
        projection: The first hidden layer's linear prior mean, [inputs, width]. Later hidden
            layers have the identity, and the last layer has zero.
        train_rows: The size of the training set. Format 1 did not record it.
    """

    posteriors: tuple[Posterior, ...]
    noise: float
    projection: np.ndarray | None
    train_rows: int | None

    def state(self) -> Arrays:
        """The arrays `layer0/points` and so on."""
        arrays = {"likelihood/variance": np.array(self.noise)}
        for index, posterior in enumerate(self.posteriors):
            own = {name.removeprefix("kernel/"): a for name, a in posterior.state().items()}
            arrays |= prefixed(f"layer{index}", own)
        optional = {"projection": self.projection, "train_rows": self.train_rows}
        return arrays | {name: np.asarray(v) for name, v in optional.items() if v is not None}

    @classmethod
    def from_state(cls, state: Arrays) -> Self:
        """The layers whose `state()` is among these arrays."""
        sections = (section(f"layer{index}", state) for index in itertools.count())
        posteriors = tuple(
            Posterior(SquaredExponential.from_state(own), own["points"], own["q_mu"], own["q_sqrt"])
            for own in itertools.takewhile(bool, sections)
        )
        rows = state["train_rows"].item() if "train_rows" in state else None
        return cls(posteriors, state["likelihood/variance"].item(), state.get("projection"), rows)

    def mean_matrices(self) -> list[np.ndarray]:
        """The matrix [inputs, outputs] of each hidden layer's linear prior mean."""
        if self.projection is None:
            return []
        identities = [np.eye(self.projection.shape[1])] * len(self.posteriors)
        return [self.projection, *identities][: len(self.posteriors) - 1]

    def predictors(self, jitter: float) -> list[Latent]:
        """Each layer as a NumPy function, with its prior mean."""

        def with_mean(latent: Latent, matrix: np.ndarray) -> Latent:
            def layer(X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
                mean, variance = latent(X)
                return X @ matrix + mean, variance

            return layer

        latents = [posterior.predictor(jitter) for posterior in self.posteriors]
        return [*map(with_mean, latents, self.mean_matrices()), latents[-1]]

    def to_gpflux(self, scaling: Scaling, jitter: float, before: Sequence[Any] = ()) -> Any:
        """A `gpflux.models.DeepGP` from raw features to raw labels.

        Args:
            scaling: The standardisation that the layers were trained under.
            jitter: The jitter that they were trained with.
            before: Keras layers that turn raw features into the first GP layer's input. Without
                them, the first GP layer standardises the features itself.
        """
        from qe_tf.models.gp import rescaled

        matrices, layers = self.mean_matrices(), list(before)
        for index, posterior in enumerate(self.posteriors):
            unscaled = Scaling.identity(posterior.points.shape[1])
            own = unscaled if layers else scaling
            if index < len(matrices):
                own = dataclasses.replace(own, label_scale=unscaled.label_scale)
                slopes = own.inverse_scale[:, None] * matrices[index]
                mean = gpflow.mean_functions.Linear(slopes, -own.centre @ slopes)
            else:
                own = dataclasses.replace(own, label_scale=scaling.label_scale)
                mean = gpflow.mean_functions.Constant([own.label_centre])
            gpflow.set_trainable(mean, False)
            kernel, points = rescaled.kernel_and_points(posterior, own, jitter)
            layers.append(_gpflux_layer(posterior, kernel, points, mean, self.train_rows))
        return gpflux.models.DeepGP(
            layers,
            gaussian_likelihood(self.noise, scaling.label_spread),
            input_dim=len(scaling.centre),
            target_dim=1,
            num_data=self.train_rows or 1,  # If it is unknown, the layers refuse to give a bound.
        )


class TrainableLayers:
    """`Layers` as GPflux layers on standardised rows, in GPflow's current precision."""

    def __init__(self, start: Layers, mean_field: bool = False) -> None:
        """With `mean_field`, the hidden layers' whitened posteriors have diagonal covariances."""
        self._start = start
        self._likelihood = gaussian_likelihood(start.noise)
        dtype = gpflow.default_float()
        means = [
            gpflow.mean_functions.Linear(matrix.astype(dtype), np.zeros(1, dtype))
            for matrix in start.mean_matrices()
        ]
        self._layers = [
            _gpflux_layer(
                posterior,
                posterior.kernel.to_gpflow(),
                gpflow.inducing_variables.InducingPoints(posterior.points.astype(dtype)),
                mean,
                start.train_rows,
            )
            for posterior, mean in zip(
                start.posteriors, [*means, gpflow.mean_functions.Zero()], strict=True
            )
        ]
        for layer in self._layers[:-1] if mean_field else ():
            # GPflow reads a `q_sqrt` of [points, outputs] as diagonals.
            layer.q_sqrt = gpflow.Parameter(tf.transpose(tf.linalg.diag_part(layer.q_sqrt)))

    @property
    def variables(self) -> list[Any]:
        """The `tf.Variable`s to train: all but the prior means'."""
        parts = [
            part
            for layer in self._layers
            for part in (layer.kernel, layer.inducing_variable, layer.q_mu, layer.q_sqrt)
        ]
        return [v for part in (*parts, self._likelihood) for v in part.trainable_variables]

    def latent(self, X: Any, noise: Noise = lambda index, means: 0) -> tuple[Any, Any]:
        """The last layer's means and variances [rows, 1]; by default, through the others' means."""
        first, *later = map(_predictor, self._layers)
        return propagate(first(X), later, noise, tf)

    def loss(self, X: Any, y: Any, seed: Any) -> Any:
        """The negative doubly stochastic bound per training row, estimated on a batch.

        Args:
            X: The batch's inputs, [batch, inputs].
            y: Its labels, [batch].
            seed: The step's seed [2], which fixes the samples of the hidden layers.
        """

        def noise(index: int, means: Any) -> Any:
            stream = stream_seed(seed, index)
            return tf.random.stateless_normal(tf.shape(means), stream, dtype=means.dtype)

        expected = self._likelihood.variational_expectations(X, *self.latent(X, noise), y[:, None])
        divergence = tf.add_n([layer.prior_kl() for layer in self._layers])
        return divergence / self._start.train_rows - tf.reduce_mean(expected)

    def fitted(self) -> Layers:
        """The present values of the variables."""
        posteriors = tuple(
            Posterior(
                SquaredExponential.from_gpflow(layer.kernel.kernel),
                value_of(layer.inducing_variable.inducing_variable.Z),
                value_of(layer.q_mu),
                _full_roots(value_of(layer.q_sqrt)),
            )
            for layer in self._layers
        )
        noise = value_of(self._likelihood.variance).item()
        return dataclasses.replace(self._start, posteriors=posteriors, noise=noise)


def propagate(
    first: tuple[Any, Any], later: Sequence[Latent], noise: Noise, library: Any
) -> tuple[Any, Any]:
    """The last layer's means and variances, given one sample from each layer before it.

    Args:
        first: The first layer's means and variances, each [rows, width].
        later: The other layers.
        noise: Gives each sample's noise.
        library: NumPy or TensorFlow.
    """
    means, variances = first
    for index, layer in enumerate(later):
        deviations = library.sqrt(library.maximum(variances, _MIN_SAMPLED_VARIANCE))
        means, variances = layer(means + deviations * noise(index, means))
    return means, variances


def label_variance(labels: np.ndarray) -> float:
    """The variance at which the last layer's prior and the noise start."""
    return max(labels.var(), _MIN_LABEL_VARIANCE)


def initial_posterior(
    kernel: SquaredExponential, points: np.ndarray, outputs: int, spread: float
) -> Posterior:
    """A posterior with the prior's mean, and `spread` times its standard deviation."""
    q_sqrt = np.stack([spread * np.eye(len(points))] * outputs)
    return Posterior(kernel, points, np.zeros((len(points), outputs)), q_sqrt)


def _predictor(layer: Any) -> Latent:
    """A GPflux layer's `predict`, or the same function by a quicker way if it is mean-field."""

    def mean_field(X: Any) -> tuple[Any, Any]:
        # GPflow would make an array [outputs, points, rows], where one product is enough.
        kernel, points = layer.kernel.kernel, layer.inducing_variable.inducing_variable.Z
        identity = tf.eye(points.shape[0], dtype=X.dtype)
        root = tf.linalg.cholesky(kernel(points) + gpflow.default_jitter() * identity)
        whitened = kernel(X, points) @ tf.transpose(tf.linalg.triangular_solve(root, identity))
        variances = kernel.variance + tf.square(whitened) @ (tf.square(layer.q_sqrt) - 1)
        return layer.mean_function(X) + whitened @ layer.q_mu, variances

    return mean_field if len(layer.q_sqrt.shape) == 2 else layer.predict


def _full_roots(q_sqrt: np.ndarray) -> np.ndarray:
    """Either of GPflow's forms of `q_sqrt`, as [outputs, points, points]."""
    return q_sqrt if q_sqrt.ndim == 3 else np.stack([np.diag(column) for column in q_sqrt.T])


def _gpflux_layer(
    posterior: Posterior, kernel: Any, points: Any, mean: Any, train_rows: int | None
) -> Any:
    layer = gpflux.layers.GPLayer(
        gpflow.kernels.SharedIndependent(kernel, len(posterior.q_sqrt)),
        gpflow.inducing_variables.SharedIndependentInducingVariables(points),
        num_data=train_rows,
        mean_function=mean,
    )
    layer.q_mu.assign(posterior.q_mu)
    layer.q_sqrt.assign(posterior.q_sqrt)
    return layer
