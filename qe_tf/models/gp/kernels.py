"""Covariance functions: their parameters, their values in NumPy, and their GPflow kernels.

Fields are named as GPflow names its parameters.
"""

import abc
import dataclasses
import math
import re
from typing import Any, Self

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances, rbf_kernel

from qe_tf.core.backend import gpflow
from qe_tf.core.state import Fitted

# An additive term sees one standardised feature, so this is two standard deviations.
_ADDITIVE_LENGTHSCALE = 2.0
_MIXTURE_COMPONENTS = 3
# The first component's period starts at this many lengthscales, where its cosine is nearly flat.
_MIXTURE_PERIOD = 40


class Kernel(Fitted, abc.ABC):
    """A covariance function of standardised rows."""

    @classmethod
    @abc.abstractmethod
    def initial(cls, inputs: int, ard: bool, lengthscale: float, variance: float) -> Self:
        """The kernel from which training starts.

        Args:
            inputs: The number of features.
            ard: Whether each feature has a lengthscale of its own.
            lengthscale: Their value, or 0 for one that suits standardised features.
            variance: The prior variance of the function.
        """

    @abc.abstractmethod
    def __call__(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        """The covariances [rows, points] of X [rows, features] with Z [points, features]."""

    def diagonal(self, X: np.ndarray) -> np.ndarray:
        """The variance [rows] at each row of X; a stationary kernel's is the same everywhere."""
        origin = np.zeros((1, X.shape[1]))
        return np.full(len(X), self(origin, origin).item())

    @abc.abstractmethod
    def to_gpflow(self) -> Any:
        """The same function as a `gpflow.kernels.Kernel`, in GPflow's current config."""

    @classmethod
    def from_gpflow(cls, kernel: Any) -> Self:
        """The present parameters of a kernel that `to_gpflow` made."""
        parameters = gpflow.utilities.parameter_dict(kernel)  # By paths like `.kernels[0].variance`
        return cls.from_state(
            {"/".join(re.findall(r"\w+", path)): value_of(p) for path, p in parameters.items()}
        )


@dataclasses.dataclass(frozen=True, eq=False)
class Stationary(Fitted):
    """A stationary kernel's variance, and its lengthscales: [features], or one for all, []."""

    variance: float
    lengthscales: np.ndarray

    @classmethod
    def initial(cls, inputs: int, ard: bool, lengthscale: float, variance: float) -> Self:
        """The parameters from which training starts; see `Kernel.initial`."""
        return cls(variance, _initial_lengthscales(inputs, ard, lengthscale))


class SquaredExponential(Stationary, Kernel):
    """variance · exp(−r² / 2), where r is the distance in lengthscales."""

    def __call__(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return self.variance * rbf_kernel(X / self.lengthscales, Z / self.lengthscales, gamma=0.5)

    def to_gpflow(self, active_dims: list[int] | None = None) -> Any:
        return gpflow.kernels.SquaredExponential(
            self.variance, self.lengthscales, active_dims=active_dims
        )


class Matern52(Stationary, Kernel):
    """variance · (1 + √5 r + 5r² / 3) · exp(−√5 r), where r is the distance in lengthscales."""

    def __call__(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        scaled = math.sqrt(5) * euclidean_distances(X / self.lengthscales, Z / self.lengthscales)
        return self.variance * (1 + scaled + scaled**2 / 3) * np.exp(-scaled)

    def to_gpflow(self) -> Any:
        return gpflow.kernels.Matern52(self.variance, self.lengthscales)


@dataclasses.dataclass(frozen=True, eq=False)
class Quadratic(Kernel):
    """(Σ variance · x · z + offset)², with a variance for each feature or one for all."""

    variance: np.ndarray
    offset: float

    @classmethod
    def initial(cls, inputs: int, ard: bool, lengthscale: float, variance: float) -> Self:
        lengthscales = _initial_lengthscales(inputs, ard, lengthscale)
        return cls(math.sqrt(variance) / lengthscales**2, math.sqrt(variance))

    def __call__(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return ((X * self.variance) @ Z.T + self.offset) ** 2

    def diagonal(self, X: np.ndarray) -> np.ndarray:
        return (np.sum(X**2 * self.variance, axis=1) + self.offset) ** 2

    def to_gpflow(self) -> Any:
        return gpflow.kernels.Polynomial(2, self.variance, self.offset)


@dataclasses.dataclass(frozen=True, eq=False)
class Additive(Kernel):
    """A sum of one kernel on each feature: the first order of Duvenaud et al. (2011)."""

    kernels: tuple[SquaredExponential, ...]

    @classmethod
    def initial(cls, inputs: int, ard: bool, lengthscale: float, variance: float) -> Self:
        term = SquaredExponential(variance / inputs, np.array(lengthscale or _ADDITIVE_LENGTHSCALE))
        return cls((term,) * inputs)

    def __call__(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        total = np.zeros((len(X), len(Z)))
        for feature, term in enumerate(self.kernels):
            total += term(X[:, [feature]], Z[:, [feature]])
        return total

    def to_gpflow(self) -> Any:
        return gpflow.kernels.Sum(
            [term.to_gpflow([feature]) for feature, term in enumerate(self.kernels)]
        )


@dataclasses.dataclass(frozen=True, eq=False)
class SpectralComponent(Fitted):
    """A squared-exponential envelope times a cosine, whose lengthscales are its periods."""

    kernels: tuple[SquaredExponential, Stationary]

    def __call__(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        envelope, cosine = self.kernels
        phases = (np.sum(rows / cosine.lengthscales, axis=1) for rows in (X, Z))
        return envelope(X, Z) * cosine.variance * np.cos(2 * np.pi * np.subtract.outer(*phases))

    def to_gpflow(self) -> Any:
        """The same product of GPflow kernels."""
        from qe_tf.models.gp.cosine import Cosine

        envelope, cosine = self.kernels
        return envelope.to_gpflow() * Cosine(cosine.variance, cosine.lengthscales)


@dataclasses.dataclass(frozen=True, eq=False)
class SpectralMixture(Kernel):
    """Gaussian envelopes on cosines of different periods (Wilson and Adams 2013)."""

    kernels: tuple[SpectralComponent, ...]

    @classmethod
    def initial(cls, inputs: int, ard: bool, lengthscale: float, variance: float) -> Self:
        lengthscales = _initial_lengthscales(inputs, ard, lengthscale)
        components = []
        for index in range(_MIXTURE_COMPONENTS):
            envelope = SquaredExponential(variance / _MIXTURE_COMPONENTS, lengthscales * 2**index)
            cosine = Stationary(1.0, lengthscales * _MIXTURE_PERIOD / 2**index)
            components.append(SpectralComponent((envelope, cosine)))
        return cls(tuple(components))

    def __call__(self, X: np.ndarray, Z: np.ndarray) -> np.ndarray:
        return np.sum([component(X, Z) for component in self.kernels], axis=0)

    def to_gpflow(self) -> Any:
        return gpflow.kernels.Sum([component.to_gpflow() for component in self.kernels])


KERNELS: dict[str, type[Kernel]] = {
    "se": SquaredExponential,
    "matern": Matern52,
    "polynomial": Quadratic,
    "spectral": SpectralMixture,
    "additive": Additive,
}


def value_of(parameter: Any) -> np.ndarray:
    """A GPflow parameter's present value, in float64."""
    return np.array(parameter.numpy(), np.float64)


def _initial_lengthscales(inputs: int, ard: bool, lengthscale: float) -> np.ndarray:
    # Standardised rows lie about √(2·inputs) apart. A start far below that makes every covariance
    # and every gradient zero, and the model never leaves its prior mean.
    return np.full(inputs if ard else (), lengthscale or math.sqrt(inputs))
