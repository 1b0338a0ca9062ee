"""How many of a job's segments can be skipped or, if none can, why."""

import dataclasses

import numpy as np

from qe_tf.core.prediction import Prediction, SkipRule


@dataclasses.dataclass
class DecisionCount:
    """Counts decisions, a block of segments at a time."""

    rule: SkipRule | None = None
    segments: int = 0
    skipped: int = 0
    locked: int = 0
    # Scored well enough to skip, but warned.
    held_back: int = 0

    def add(self, prediction: Prediction) -> None:
        """Counts a block's decisions."""
        decision = np.array(prediction.decision, object)
        self.rule = prediction.skip_rule
        self.segments += len(prediction)
        self.skipped += int(np.sum(decision == "skip"))
        self.locked += int(np.sum(decision == "locked"))
        self.held_back += int(np.sum(prediction.safe_enough & (decision == "review")))

    def text(self) -> str:
        """The counts, in a sentence or two."""
        if self.rule and self.rule.obstacle and not self.skipped:
            return (
                f"No segment can be skipped safely at --max_hter={self.rule.limit:g} and "
                f"--risk={self.rule.risk:g}: {self.rule.obstacle}."
            )
        parts = [f"{self.skipped} of {self.segments - self.locked} segments can be skipped."]
        if self.held_back:
            parts.append(f"Another {self.held_back} scored well enough, but have a warning.")
        elif not self.skipped:
            parts.append("The model has a threshold, but none scored well enough.")
        if self.locked:
            parts.append(f"{self.locked} locked segments are not counted.")
        return " ".join(parts)
