"""Each segment's chance of an event, such as an edit, by logistic regression on a few numbers."""

import dataclasses
from typing import Self

import numpy as np
from scipy.special import expit

# Ridge penalties, on the columns of `Covariates`. With few rows, the score alone decides.
_PENALTIES = np.array([0.01, 1, 1, 10, 10, 10, 10])
_MAX_STEPS, _TOLERANCE = 50, 1e-6


@dataclasses.dataclass(frozen=True, eq=False)
class Covariates:
    """Standardises what a chance depends on: the score, the expected error and the length.

    Attributes:
        low: The least of each of those three among the calibration rows, [3].
        high: The greatest, [3]. Nothing is extrapolated beyond these.
        centre: The mean of each term that is made from them, [4].
        scale: Its standard deviation, [4].
    """

    low: np.ndarray
    high: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, known: np.ndarray) -> Self:
        """Learns from the calibration rows' badness, expected error and words, [rows, 3]."""
        low, high = known.min(axis=0), known.max(axis=0)
        terms = _terms(known, low)
        scale = np.where(np.ptp(terms, axis=0) > 0, terms.std(axis=0), 1)
        return cls(low, high, terms.mean(axis=0), scale)

    def __call__(self, known: np.ndarray) -> np.ndarray:
        """The regression's columns for those three numbers, [rows, 7]."""
        terms = (_terms(known.clip(self.low, self.high), self.low) - self.centre) / self.scale
        return np.column_stack([np.ones(len(terms)), terms, terms[:, 2:] * terms[:, :1]])


def _terms(known: np.ndarray, low: np.ndarray) -> np.ndarray:
    badness, error, words = known.T
    # Chances change fastest among the best scores, which the square root spreads out.
    return np.column_stack([badness, np.sqrt(badness - low[0]), np.log(error), np.log1p(words)])


def fit(columns: np.ndarray, happened: np.ndarray) -> np.ndarray:
    """The weights [7] that best explain a mask of events [rows] by `columns` [rows, 7].

    This is Newton's method. scikit-learn would double the time that `predict` takes to start.
    """
    weights = np.zeros(columns.shape[1])
    for _ in range(_MAX_STEPS):
        chance = expit(columns @ weights)
        gradient = columns.T @ (happened - chance) - _PENALTIES * weights
        curvature = (columns.T * chance * (1 - chance)) @ columns + np.diag(_PENALTIES)
        step = np.linalg.solve(curvature, gradient)
        weights += step / max(np.abs(step).max(), 1)  # A long step can overshoot for ever.
        if np.abs(step).max() < _TOLERANCE:
            break
    return weights


def predict(columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Each row's chance, [rows]. Given several events' weights, [events, 7], the least of them."""
    return expit(columns @ np.atleast_2d(weights).T).min(axis=1)
