"""Each segment's chance of an event, such as an edit, by logistic regression on three numbers.

Those are its score, signed so that higher is worse, its expected error and its length in words.
"""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.special import expit

# Ridge penalties, for the intercept, the score's two terms, and the rest. With few rows, the score
# alone decides.
_PENALTIES = np.array([0.01, 1, 1, 10, 10, 10, 10])
_MAX_STEPS, _TOLERANCE = 50, 1e-4
_FOLDS = 10


@dataclasses.dataclass(frozen=True, eq=False)
class _Columns:
    """Turns the three numbers into the regression's columns.

    Attributes:
        low: The least of each among the calibration rows, [3].
        high: The greatest, [3]. Nothing is extrapolated beyond these.
        centre: The mean of each of `_terms`, [4].
        scale: Its standard deviation, [4].
    """

    low: np.ndarray
    high: np.ndarray
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, known: np.ndarray) -> Self:
        low, high = known.min(axis=0), known.max(axis=0)
        terms = _terms(known, low)
        scale = np.where(np.ptp(terms, axis=0) > 0, terms.std(axis=0), 1)
        return cls(low, high, terms.mean(axis=0), scale)

    def __call__(self, known: np.ndarray) -> np.ndarray:
        terms = (_terms(known.clip(self.low, self.high), self.low) - self.centre) / self.scale
        return np.column_stack([np.ones(len(terms)), terms, terms[:, 2:] * terms[:, :1]])


@dataclasses.dataclass(frozen=True, eq=False)
class Chances:
    """The chance of an event, held below the chances of any wider events that include it.

    Attributes:
        columns: Makes the regression's columns.
        weights: For each event, [events, columns].
    """

    columns: _Columns
    weights: np.ndarray

    @classmethod
    def fit(cls, known: np.ndarray, events: Sequence[np.ndarray]) -> Self:
        """Learns from some rows' three numbers, [rows, 3], and a mask for each event, [rows]."""
        columns = _Columns.fit(known)
        X = columns(known)
        return cls(columns, np.array([_logistic_regression(X, happened) for happened in events]))

    def __call__(self, known: np.ndarray) -> np.ndarray:
        """Each row's chance, [rows], from its three numbers, [rows, 3]."""
        return expit(self.columns(known) @ self.weights.T).min(axis=1)


def cross_fitted(known: np.ndarray, events: Sequence[np.ndarray]) -> np.ndarray:
    """As `Chances.fit` and then its call, with each row's chance learned without it, [rows]."""
    chance, fold = np.empty(len(known)), np.arange(len(known)) % _FOLDS
    for held in (fold == index for index in range(_FOLDS)):
        fitted = Chances.fit(known[~held], [happened[~held] for happened in events])
        chance[held] = fitted(known[held])
    return chance


def _terms(known: np.ndarray, low: np.ndarray) -> np.ndarray:
    badness, error, words = known.T
    # Chances change fastest among the best scores, which the square root spreads out.
    return np.column_stack([badness, np.sqrt(badness - low[0]), np.log(error), np.log1p(words)])


def _logistic_regression(X: np.ndarray, happened: np.ndarray) -> np.ndarray:
    """By Newton's method. Importing scikit-learn would double the time that `predict` starts in."""
    weights = np.zeros(X.shape[1])
    for _ in range(_MAX_STEPS):
        chance = expit(X @ weights)
        gradient = X.T @ (happened - chance) - _PENALTIES * weights
        curvature = (X.T * (chance * (1 - chance))) @ X + np.diag(_PENALTIES)
        step = np.linalg.solve(curvature, gradient)
        weights += step / max(np.abs(step).max(), 1)  # Longer steps can overshoot for ever.
        if np.abs(step).max() < _TOLERANCE:
            break
    return weights
