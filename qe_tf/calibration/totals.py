"""The work that a whole job needs, with an interval.

A job's editors, client and subject push all of its errors one way, so they do not cancel. Each
error, over its expected size, is taken to be the sum of a part that its job shares and a part of
its own: a one-way random-effects model.
"""

import dataclasses
import math
from typing import Self

import numpy as np
from scipy.special import stdtrit

from qe_tf.calibration import intervals

# An assumption, worth this many jobs, which settles the matter where training has few of them:
# that this share of an error's variance is its job's.
_PRIOR_JOBS, _PRIOR_SHARE = 3, 0.1


@dataclasses.dataclass(frozen=True)
class Total:
    """A sum of edits or seconds over segments. Totals add, as parts of one job.

    Attributes:
        expected: The sum of the weighted scores.
        shared_deviation: The standard deviation of the error that the segments share.
        own_variance: The variance of the sum of their own errors.
        degrees: The degrees of freedom with which the first of those two is known.
    """

    expected: float = 0.0
    shared_deviation: float = 0.0
    own_variance: float = 0.0
    degrees: float = math.inf

    def __add__(self, other: "Total") -> "Total":
        return Total(
            self.expected + other.expected,
            self.shared_deviation + other.shared_deviation,
            self.own_variance + other.own_variance,
            min(self.degrees, other.degrees),
        )

    def interval(self, coverage: float = 0.9) -> tuple[float, float]:
        """The ends between which the true total lies, for this share of jobs."""
        deviation = math.sqrt(self.shared_deviation**2 + self.own_variance)
        margin = deviation * float(stdtrit(self.degrees, 1 - intervals.tail(coverage)))
        # Work doubles about as often as it halves, so the ends lie one factor below and above.
        middle = math.hypot(self.expected, margin)
        return middle - margin, middle + margin


@dataclasses.dataclass(frozen=True)
class JobErrors:
    """How errors, over their expected size, vary between jobs and within them.

    Attributes:
        shared_variance: Of the part that a job's segments share.
        own_variance: Of the rest.
        degrees: The degrees of freedom of the first.
    """

    shared_variance: float
    own_variance: float
    degrees: int

    @classmethod
    def fit(cls, residuals: np.ndarray, job: np.ndarray) -> Self:
        """By analysis of variance, from the calibration rows' residuals and jobs, [rows]."""
        if not len(residuals):
            return cls(1.0, 1.0, 1)  # Nothing is known, but for the model's own expected error.
        rows, variance = len(residuals), float(np.mean(residuals**2))
        _, job, sizes = np.unique(job, return_inverse=True, return_counts=True)
        jobs, between = len(sizes), 0.0
        if 1 < jobs < rows:
            means = np.bincount(job, residuals) / sizes
            within = np.sum((residuals - means[job]) ** 2) / (rows - jobs)
            among = sizes @ (means - residuals.mean()) ** 2 / (jobs - 1)
            usual_size = (rows - sizes @ sizes / rows) / (jobs - 1)
            between = max(among - within, 0) / usual_size
        degrees = jobs - 1 + _PRIOR_JOBS
        shared = ((jobs - 1) * between + _PRIOR_JOBS * _PRIOR_SHARE * variance) / degrees
        # The model's own level was learned from so few jobs, and may be off as well.
        return cls(shared * (1 + 1 / jobs) + residuals.mean() ** 2, variance, degrees)

    def total(self, work: np.ndarray, expected_error: np.ndarray) -> Total:
        """The total of segments' expected work, given the size of its errors, [segments]."""
        return Total(
            float(work.sum()),
            math.sqrt(self.shared_variance) * float(expected_error.sum()),
            self.own_variance * float(expected_error @ expected_error),
            self.degrees,
        )
