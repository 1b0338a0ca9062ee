"""Scales groups of inputs, so that one ridge penalty gives each group its own prior variance."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np

from qe_tf.core.state import Fitted

# A line would follow an outlier without limit, so its inputs stop at this many deviations.
_MAX_DEVIATIONS = 4
# A smaller spread is only rounding error.
_MIN_SPREAD = 1e-4


@dataclasses.dataclass(frozen=True, eq=False)
class Prior(Fitted):
    """Standardises each input, and multiplies it by the prior deviation of its weight.

    Attributes:
        centre: Each input's mean, [inputs].
        spread: Its standard deviation, [inputs].
        deviation: The prior deviation of its weight, or 0 if it never varied, [inputs].
    """

    centre: np.ndarray
    spread: np.ndarray
    deviation: np.ndarray

    @classmethod
    def fit(cls, groups: Sequence[np.ndarray], variances: Sequence[float]) -> Self:
        """From groups of inputs, each [rows, its inputs], and the variance that each explains."""
        X, widths = np.hstack(groups, dtype=np.float32), [group.shape[1] for group in groups]
        centre, spread = X.mean(axis=0, dtype=float), X.std(axis=0, dtype=float)
        deviation = np.repeat(np.sqrt(np.divide(variances, widths)), widths) * (
            spread > _MIN_SPREAD
        )
        return cls(*np.array([centre, np.maximum(spread, _MIN_SPREAD), deviation], np.float32))

    def __call__(self, groups: Sequence[np.ndarray]) -> np.ndarray:
        """The groups side by side, scaled, in single precision, [rows, inputs]."""
        standardised = (np.hstack(groups, dtype=np.float32) - self.centre) / self.spread
        return standardised.clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS) * self.deviation
