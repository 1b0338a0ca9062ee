"""What comes out of a model."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np


@dataclasses.dataclass(eq=False)
class Prediction:
    """One row a segment, on the training labels' scale.

    Attributes:
        score: The estimate.
        deviation: A probabilistic model's predictive standard deviation, noise included.
        lower: The calibrated interval's lower end.
        upper: Its upper end.
        warning: Semicolon-separated names of the checks that fired; empty if none did.
        decision: `skip` or `review`, if a decision was asked for.
        word_risk: For each segment, the chance that each of its words will be edited.
        extra: Further columns by name, such as class probabilities.
    """

    score: np.ndarray
    deviation: np.ndarray | None = None
    lower: np.ndarray | None = None
    upper: np.ndarray | None = None
    warning: list[str] | None = None
    decision: list[str] | None = None
    word_risk: list[np.ndarray] | None = None
    extra: dict[str, Any] = dataclasses.field(default_factory=dict)

    def columns(self) -> dict[str, Any]:
        names = ("score", "lower", "upper", "warning", "decision", "deviation")
        known = {name: getattr(self, name) for name in names if getattr(self, name) is not None}
        return known | self.extra

    @classmethod
    def joined(cls, parts: Sequence[Prediction]) -> Prediction:
        def join(values: list[Any]) -> Any:
            if isinstance(values[0], dict):
                return {key: join([value[key] for value in values]) for key in values[0]}
            if isinstance(values[0], list):
                return [item for value in values for item in value]
            return None if values[0] is None else np.concatenate(values)

        return cls(**join([vars(part) for part in parts]))
