"""The chance of a miss up to which segments can go unedited, at a bounded risk.

This is fixed-sequence testing, as in Learn then Test (Angelopoulos et al., 2021): ever larger sets
of the safest calibration rows are tested until one fails, with no penalty for their number.
"""

import math

import numpy as np
from scipy.special import bdtrin, betainc, ndtri, stdtrit

from qe_tf.core.errors import SettingError

# The chance, over calibration sets, that a threshold's true risk is above the one asked for.
DELTA = 0.1
# The first set is the one that looks likeliest to pass, so it is held to a stricter level.
# `python -m benchmarks.decisions --simulate` checks that this keeps to DELTA.
_FIRST_LEVEL = DELTA / 2
# Each set may hold about this many times as many misses as the one before.
_GROWTH = 1.05
# Jobs that happen to agree are not taken to agree better than this, in a design effect.
_MIN_DESIGN_EFFECT = 0.5


def min_rows(risk: float) -> int:
    """The fewest calibration rows that can support a threshold, if none of them is a miss."""
    if not 0 < risk < 1:
        raise SettingError(f"risk is {risk}; it must lie between 0 and 1, such as 0.05")
    return math.ceil(math.log(_FIRST_LEVEL) / math.log(1 - risk))


def threshold(chance: np.ndarray, missed: np.ndarray, job: np.ndarray, risk: float) -> float:
    """The largest chance of a miss at which to skip; minus infinity if none is safe.

    Args:
        chance: Each calibration row's, as estimated without it, [rows].
        missed: Whether it would have been a mistake to skip that row, [rows].
        job: The number of its job, [rows].
        risk: The largest share of mistakes among the skipped segments.
    """
    if len(chance) < min_rows(risk):
        return -math.inf
    order = np.argsort(chance, kind="stable")
    chance, missed, job = chance[order], missed[order], job[order]
    sizes = np.unique(np.searchsorted(chance, chance[_sizes(len(chance), risk) - 1], "right"))
    first = np.argmin(_p_value(np.cumsum(chance)[sizes - 1], sizes, risk))
    largest, level = -math.inf, _FIRST_LEVEL
    for size in sizes[first:]:
        effect = _design_effect(missed[:size], job[:size], risk)
        if _p_value(missed[:size].sum() / effect, size / effect, risk) > level:
            break
        largest, level = float(chance[size - 1]), DELTA
    return largest


def _sizes(rows: int, risk: float) -> np.ndarray:
    """The sizes worth testing: each just large enough to pass with some number of misses."""
    steps = np.arange(math.log(rows) / math.log(_GROWTH))
    misses = np.unique(np.append(0, np.floor(_GROWTH**steps)))
    return np.minimum(np.ceil(bdtrin(misses, _FIRST_LEVEL, risk)), rows).astype(int)


def _p_value(misses: np.ndarray, rows: np.ndarray | float, risk: float) -> np.ndarray:
    """The binomial chance of so few misses at this risk. The counts need not be whole."""
    return betainc(np.maximum(rows - misses, 1e-9), misses + 1, 1 - risk)


def _design_effect(missed: np.ndarray, job: np.ndarray, risk: float) -> float:
    """How many of these rows are worth one independent row, since a job's rows go together.

    It is the variance of the share missed, measured between jobs, over its binomial variance, and
    is raised where few jobs measure it: Korn and Graubard's (1998) effective sample size.
    """
    rows, misses = np.bincount(job), np.bincount(job, missed)
    share, rate = rows / len(job), missed.mean()
    between = np.sum((misses - rate * rows) ** 2 / np.maximum(1 - share, 1e-9))
    effect = max(between / max(len(job) * rate * (1 - rate), 1e-9), _MIN_DESIGN_EFFECT)
    if effect > 1 and rate < risk:  # Jobs would differ more at the risk under test.
        effect = 1 + (effect - 1) * risk / rate
    degrees = max(1 / (share @ share) - 1, 1)
    return max(effect * float(stdtrit(degrees, DELTA) / ndtri(DELTA)) ** 2, 1)
