"""Split-conformal intervals."""

import dataclasses
import math
from typing import Self

import numpy as np

from qe_tf.core.errors import SettingError
from qe_tf.core.state import Fitted

# With fewer calibration rows, a 90% interval has no ends.
MIN_ROWS = 19
# An expected error is never taken to be under this share of the mean one.
_MIN_ERROR_SHARE = 0.4


def tail(coverage: float) -> float:
    """The share of labels that may lie beyond each end of an interval."""
    if not 0 < coverage < 1:
        raise SettingError(f"coverage is {coverage}; it must lie between 0 and 1, such as 0.9")
    return (1 - coverage) / 2


def margins(residuals: np.ndarray, coverage: float) -> tuple[float, float]:
    """How many expected errors to add to a score, for the interval's lower and upper end.

    Each tail is set alone, which absorbs a bias. With too few rows, the margins are infinite.

    Args:
        residuals: Each calibration row's label less its score, over its expected error, [rows].
        coverage: The share of labels that the intervals should hold.
    """
    ordered = np.sort(residuals)
    outside = math.floor((len(ordered) + 1) * tail(coverage) + 1e-9)
    if not outside:
        return -math.inf, math.inf
    return min(ordered[outside - 1], 0), max(ordered[-outside], 0)


@dataclasses.dataclass(frozen=True)
class ErrorLine(Fitted):
    """The expected size of an error as a line in the score, for a model that gives no deviation."""

    slope: float
    intercept: float
    floor: float

    @classmethod
    def fit(cls, score: np.ndarray, label: np.ndarray) -> Self:
        """Least squares, on the absolute errors of some training rows."""
        size = np.abs(label - score)
        slope = np.cov(score, size, ddof=0)[0, 1] / score.var() if score.var() > 1e-18 else 0.0
        floor = _MIN_ERROR_SHARE * size.mean() or 1.0
        return cls(slope, size.mean() - slope * score.mean(), floor)

    def __call__(self, score: np.ndarray) -> np.ndarray:
        return np.maximum(self.slope * score + self.intercept, self.floor)
