"""Conformal intervals, set apart for each band of scores and each kind of warning."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from qe_tf.core.errors import SettingError
from qe_tf.core.findings import Finding
from qe_tf.core.state import Fitted

# With fewer calibration rows, a 90% interval has no ends.
MIN_ROWS = 19
# An expected error is never taken to be under this share of the mean one.
_MIN_ERROR_SHARE = 0.4
# A band of scores has enough rows for this many to lie beyond each end: 100, for 5% of labels.
_TAIL_ROWS, _MAX_BANDS = 5, 10
# These checks make the score worse by rule. Only their own rows can show how well that goes.
_MOVE_THE_SCORE = ("truncated", "untranslated", "unrelated")


def tail(coverage: float) -> float:
    """The share of labels that may lie beyond each end of an interval."""
    if not 0 < coverage < 1:
        raise SettingError(f"coverage is {coverage}; it must lie between 0 and 1, such as 0.9")
    return (1 - coverage) / 2


def margins(residuals: np.ndarray, beyond: float) -> tuple[float, float]:
    """How many expected errors to add to a score, for the interval's lower and upper end.

    Each tail is set alone, which absorbs a bias. With too few rows, the margins are infinite.

    Args:
        residuals: Each calibration row's label less its score, over its expected error, [rows].
        beyond: The share of labels that may lie beyond each end.
    """
    ordered = np.sort(residuals)
    outside = min(math.floor((len(ordered) + 1) * beyond + 1e-9), len(ordered))
    if not outside:
        return -math.inf, math.inf
    return min(ordered[outside - 1], 0), max(ordered[-outside], 0)


@dataclasses.dataclass(frozen=True, eq=False)
class MarginTable:
    """`margins` for each kind of segment, for one share of labels beyond each end.

    Attributes:
        edges: The scores at which the second and later bands start, [bands - 1].
        by_band: Each band's lower and upper margin, in expected errors, [bands, 2].
        by_check: The margins for a check's segments, which can only widen their band's. They are
            on the labels' scale, since the model's expected error knows nothing of the checks.
    """

    edges: np.ndarray
    by_band: np.ndarray
    by_check: Mapping[str, tuple[float, float]] = dataclasses.field(default_factory=dict)

    @classmethod
    def pooled(cls, residuals: np.ndarray, beyond: float) -> Self:
        """One pair of margins for every segment."""
        return cls(np.zeros(0), np.array([margins(residuals, beyond)]))

    @classmethod
    def by_kind(
        cls,
        errors: np.ndarray,
        size: np.ndarray,
        score: np.ndarray,
        warning: Sequence[str],
        beyond: float,
    ) -> Self:
        """Learns from the calibration rows.

        Args:
            errors: Each one's label less its score, [rows].
            size: Its expected error, [rows].
            score: Its score, [rows].
            warning: Its cell in the `warning` column.
            beyond: The share of labels that may lie beyond each end.
        """
        fired: dict[str, list[int]] = {check: [] for check in _MOVE_THE_SCORE}
        for row, cell in enumerate(warning):
            for check in filter(None, cell.split(";")):
                fired.setdefault(check, []).append(row)
        by_check = {check: margins(errors[rows], beyond) for check, rows in fired.items()}
        by_check = {
            check: ends
            for check, ends in by_check.items()
            if check in _MOVE_THE_SCORE or math.isfinite(ends[1])
        }
        moved = [row for check in _MOVE_THE_SCORE for row in fired[check]]
        ordinary = np.setdiff1d(np.arange(len(score)), moved)
        count = int(np.clip(len(ordinary) * beyond / _TAIL_ROWS + 1e-9, 1, _MAX_BANDS))
        bands = np.array_split(ordinary[np.argsort(score[ordinary], kind="stable")], count)
        edges = np.array([score[band[0]] for band in bands[1:]])
        by_band = np.array([margins(errors[band] / size[band], beyond) for band in bands])
        return cls(edges, by_band, by_check)

    def __call__(
        self, score: np.ndarray, size: np.ndarray, findings: Sequence[Sequence[Finding]]
    ) -> np.ndarray:
        """What to add to each score for its two ends, [segments, 2], given its expected error."""
        ends = self.by_band[np.searchsorted(self.edges, score, "right")] * size[:, None]
        for row, found in enumerate(findings):
            for finding in found:
                below, above = self.by_check.get(finding.check, (0, 0))
                ends[row] = min(ends[row, 0], below), max(ends[row, 1], above)
        return ends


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
