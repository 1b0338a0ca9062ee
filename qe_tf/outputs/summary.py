"""A job's words, expected work, decisions and warnings, by file and in total."""

import collections
import dataclasses
from typing import Any

from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.estimator import Estimator
from qe_tf.text import word_count


@dataclasses.dataclass
class _Counts:
    """What one file, or the whole job, adds up to."""

    sizes: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    warnings: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)


class Summary:
    """Adds up a job, a block of scored segments at a time."""

    def __init__(
        self,
        estimator: Estimator,
        coverage: float = 0.9,
        max_hter: float | None = None,
        risk: float = 0.05,
    ) -> None:
        """The arguments are those with which `estimator.predict` scores the job."""
        self._estimator, self._coverage, self._max_hter, self._risk = (
            estimator,
            coverage,
            max_hter,
            risk,
        )
        self._files: dict[str, _Counts] = collections.defaultdict(_Counts)
        self._total = _Counts()

    def add(self, segments: Segments, prediction: Prediction) -> None:
        """Counts segments under their `files`, or under "" if they have none."""
        words = word_count.of_segments(segments)
        for row, name in enumerate(segments.files or [""] * len(segments)):
            is_locked = bool(segments.locked and segments.locked[row])
            checks = {f.check for f in prediction.findings[row]} if prediction.findings else set()
            is_skipped = bool(prediction.decision and prediction.decision[row] == "skip")
            part = "locked" if is_locked else "to_skip" if is_skipped else "to_review"
            for counts in (self._files[name], self._total):
                for suffix in ("", f"_{part}", *(["_warned"] if checks and not is_locked else [])):
                    counts.sizes.update({f"segments{suffix}": 1, f"words{suffix}": int(words[row])})
                counts.warnings.update(checks - {"locked"})

    def to_dict(self) -> dict[str, Any]:
        """`{"files": [{"file", ...}], "total": {...}}`, which `json.dumps` can write."""
        files = [{"file": name} | self._fields(counts) for name, counts in self._files.items()]
        return {"files": files, "total": self._fields(self._total)}

    def _fields(self, counts: _Counts) -> dict[str, Any]:
        parts = ["", "_locked", "_warned"] + (
            [] if self._max_hter is None else ["_to_skip", "_to_review"]
        )
        names = [unit + part for part in parts for unit in ("segments", "words")]
        return {name: counts.sizes[name] for name in names} | {
            "warnings": dict(counts.warnings.most_common())
        }
