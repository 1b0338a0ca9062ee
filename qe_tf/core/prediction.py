"""What comes out of a model."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from qe_tf.core.findings import Finding, warning_text

if TYPE_CHECKING:
    import pandas as pd

Decision = Literal["skip", "review", "locked"]
Column = np.ndarray | list[str]
# The columns that `predict` may write, in their order.
OUTPUT_COLUMNS = (
    "score",
    "lower",
    "upper",
    "warning",
    "decision",
    "deviation",
    "p_untouched",
    "p_over_limit",
    "meaning",
)


@dataclasses.dataclass(frozen=True)
class SkipRule:
    """The terms on which segments were marked `skip`.

    Attributes:
        limit: The worst label that a skipped segment may have.
        risk: The most that may be worse than that, as a share of the skipped segments.
        threshold: The largest `p_over_limit` that is skipped; minus infinity if there is none.
        obstacle: Why nothing can be skipped, as a phrase; empty if there is a threshold.
    """

    limit: float
    risk: float
    threshold: float = -math.inf
    obstacle: str = ""


@dataclasses.dataclass(frozen=True, eq=False)
class Prediction:
    """One row a segment, on the training labels' scale. What a model does not give is None.

    Attributes:
        score: The estimate, [rows].
        deviation: The model's own predictive standard deviation, noise included, [rows].
        lower: The calibrated interval's lower end, [rows].
        upper: Its upper end, [rows].
        findings: For each segment, what the checks found.
        decision: For each segment, if a decision was asked for.
        word_risk: For each segment, the chance that each of its translation's tokens is edited.
        meaning: From 0 to 1, how likely the meaning is to be wrong; NaN if it was not read, [rows].
        meaning_findings: A model's own findings behind `meaning`, until they join `findings`.
        extra: Further columns by name, such as class probabilities.
        index: The index of the DataFrame that was scored, if one was.
        p_untouched: For HTER, the chance that each segment needs no edit, [rows].
        p_over_limit: The chance that its label is worse than the limit, if one was given, [rows].
        skip_rule: The limit and risk behind `decision`, and why nothing is skipped if so.
    """

    score: np.ndarray
    deviation: np.ndarray | None = None
    lower: np.ndarray | None = None
    upper: np.ndarray | None = None
    findings: list[list[Finding]] | None = None
    decision: list[Decision] | None = None
    word_risk: list[np.ndarray] | None = None
    extra: dict[str, Column] = dataclasses.field(default_factory=dict)
    index: pd.Index | None = None
    p_untouched: np.ndarray | None = None
    p_over_limit: np.ndarray | None = None
    skip_rule: SkipRule | None = None
    meaning: np.ndarray | None = None
    meaning_findings: list[list[Finding]] | None = None

    def __len__(self) -> int:
        return len(self.score)

    @property
    def warning(self) -> list[str] | None:
        """For each segment, the names of the checks that fired, joined by semicolons."""
        return None if self.findings is None else [*map(warning_text, self.findings)]

    @property
    def safe_enough(self) -> np.ndarray:
        """A mask of the segments that the skip rule admits, whatever their warnings, [rows]."""
        if self.skip_rule is None or self.p_over_limit is None:
            return np.zeros(len(self), bool)
        return self.p_over_limit <= self.skip_rule.threshold

    def replace(self, **changes: Any) -> Prediction:
        """A copy with some attributes changed."""
        return dataclasses.replace(self, **changes)

    def take(self, rows: Sequence[int]) -> Prediction:
        """The rows at these positions."""

        def taken(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: taken(column) for key, column in value.items()}
            if isinstance(value, list):
                return [value[row] for row in rows]
            return value.take(rows) if hasattr(value, "take") else value

        return Prediction(**taken(vars(self)))

    def columns(self) -> dict[str, Column]:
        """The columns that the `predict` command prints, by name."""
        columns = {name: getattr(self, name) for name in OUTPUT_COLUMNS}
        return {name: c for name, c in columns.items() if c is not None} | self.extra

    def to_frame(self) -> pd.DataFrame:
        """`columns()` as a DataFrame, with the index of the one that was scored."""
        import pandas as pd

        return pd.DataFrame(self.columns(), index=self.index)

    @classmethod
    def concatenate(cls, parts: Sequence[Prediction]) -> Prediction:
        """Joins predictions end to end."""

        def join(values: list[Any]) -> Any:
            if isinstance(values[0], dict):
                return {key: join([value[key] for value in values]) for key in values[0]}
            if isinstance(values[0], list):
                return [item for value in values for item in value]
            return np.concatenate(values) if isinstance(values[0], np.ndarray) else values[0]

        return cls(**join([vars(part) for part in parts]))
