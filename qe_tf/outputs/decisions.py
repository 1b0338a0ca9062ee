"""How many of a job's segments can be skipped or, if none can, why."""

import dataclasses

import numpy as np

from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.estimator import Estimator


@dataclasses.dataclass
class DecisionCount:
    """Counts decisions, a block of segments at a time."""

    estimator: Estimator
    max_hter: float
    risk: float
    segments: int = 0
    skipped: int = 0
    locked: int = 0
    # Scored well enough to skip, but warned.
    held_back: int = 0
    obstacle: str = ""

    def add(self, segments: Segments, prediction: Prediction) -> None:
        rule = self.estimator.skip_rule(segments, self.max_hter, self.risk)
        decision = np.array(prediction.decision)
        good_enough = self.estimator.schema.sign * prediction.score <= rule.threshold
        self.segments += len(segments)
        self.skipped += int(np.sum(decision == "skip"))
        self.locked += int(np.sum(decision == "locked"))
        self.held_back += int(np.sum(good_enough & (decision == "review")))
        self.obstacle = rule.obstacle

    def text(self) -> str:
        """The counts, in a sentence or two."""
        if self.obstacle:
            return (
                f"No segment can be skipped safely at --max_hter={self.max_hter:g} and "
                f"--risk={self.risk:g}: {self.obstacle}."
            )
        parts = [f"{self.skipped} of {self.segments - self.locked} segments can be skipped."]
        if self.held_back:
            parts.append(f"Another {self.held_back} scored well enough, but have a warning.")
        elif not self.skipped:
            parts.append("The model has a threshold, but none scored well enough.")
        if self.locked:
            parts.append(f"{self.locked} locked segments are not counted.")
        return " ".join(parts)
