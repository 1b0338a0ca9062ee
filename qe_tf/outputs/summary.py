"""A job's words, expected work, decisions and warnings, by file and in total."""

from __future__ import annotations

import collections
import dataclasses
from typing import Any

import numpy as np

from qe_tf.calibration.totals import Total
from qe_tf.core import labels
from qe_tf.core.prediction import Prediction, SkipRule
from qe_tf.core.segments import Segments
from qe_tf.estimator import Estimator
from qe_tf.inputs.pooling import language_pairs
from qe_tf.metrics import effort
from qe_tf.text import word_count

_SECONDS_AN_HOUR = 3600
# The decimals that each measure of work is given to.
_DECIMALS = {"edits": None, "hours": 3, "time": 1}


@dataclasses.dataclass
class _Counts:
    """What some segments add up to."""

    sizes: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    warnings: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    pairs: collections.Counter[str] = dataclasses.field(default_factory=collections.Counter)
    work: Total = dataclasses.field(default_factory=Total)

    def __add__(self, other: _Counts) -> _Counts:
        return _Counts(**{name: value + vars(other)[name] for name, value in vars(self).items()})


class Summary:
    """Adds up a job, a block of scored segments at a time."""

    def __init__(self, estimator: Estimator, coverage: float = 0.9) -> None:
        """`coverage` is the share of jobs whose work should fall within its interval."""
        self._estimator, self._coverage = estimator, coverage
        self._measure = _measure(estimator)
        self._files: dict[str, _Counts] = collections.defaultdict(_Counts)
        self._notes: dict[str, list[str]] = {}
        self._rule: SkipRule | None = None

    def add(self, segments: Segments, prediction: Prediction) -> None:
        """Counts scored segments under their `files`, or under "" if they have none."""
        self._rule = prediction.skip_rule
        for name, rows in segments.rows_by_file().items():
            part = segments.take(rows)
            self._files[name] += self._counts(part, prediction.take(rows))
            if name not in self._notes:
                self._notes[name] = [*filter(None, [self._estimator.file_warning(part)])]

    def to_dict(self) -> dict[str, Any]:
        """`{"files": [{"file", ...}], "total": {...}}`, with the terms on which they were found.

        `json.dumps` can write it. A key that does not apply to the model or the job is absent.
        """
        files = [
            {"file": name} | self._fields(counts) | {"notes": self._notes[name]}
            for name, counts in self._files.items()
        ]
        total = self._fields(sum(self._files.values(), _Counts()))
        found: dict[str, Any] = {"files": files, "total": total}
        if self._measure:
            found["coverage"] = self._coverage
        if self._rule:
            found |= {"max_hter": self._rule.limit, "risk": self._rule.risk}
            if self._rule.obstacle and not total["segments_to_skip"]:
                found["obstacle"] = self._rule.obstacle
        return found

    def _counts(self, segments: Segments, prediction: Prediction) -> _Counts:
        counts = _Counts(pairs=language_pairs(segments))
        locked = np.array(segments.locked or [False] * len(segments))
        checks = [
            {finding.check for finding in findings} - {"locked"}
            for findings in prediction.findings or [[]] * len(segments)
        ]
        counts.warnings.update(name for names in checks for name in sorted(names))
        parts = {"": np.ones_like(locked), "_locked": locked, "_warned": np.array(checks, bool)}
        if prediction.decision:
            parts |= {f"_to_{d}": np.array(prediction.decision) == d for d in ("skip", "review")}
        words = word_count.of_segments(segments)
        for ending, rows in parts.items():
            counts.sizes[f"segments{ending}"] = int(rows.sum())
            counts.sizes[f"words{ending}"] = int(words[rows].sum())
        if self._measure:
            counts.work = self._estimator.total(segments, prediction, self._weights(segments))
        return counts

    def _weights(self, segments: Segments) -> np.ndarray:
        """What each score is multiplied by to give work, [segments]."""
        schema = self._estimator.schema
        if self._measure != "edits":
            seconds = labels.unit_seconds(schema.label_name)
            return np.full(len(segments), seconds / _SECONDS_AN_HOUR if seconds else 1.0)
        return effort.weights(segments, schema)

    def _fields(self, counts: _Counts) -> dict[str, Any]:
        endings = ["", "_locked", "_warned", *(["_to_skip", "_to_review"] if self._rule else [])]
        names = [unit + ending for ending in endings for unit in ("segments", "words")]
        fields: dict[str, Any] = {name: counts.sizes[name] for name in names}
        if self._measure:
            values = counts.work.expected, *counts.work.interval(self._coverage)
            rounded = (round(value, _DECIMALS[self._measure]) for value in values)
            fields[self._measure] = dict(zip(("expected", "lower", "upper"), rounded, strict=True))
        return fields | {
            "warnings": dict(counts.warnings.most_common()),
            "languages": [pair for pair, _ in counts.pairs.most_common()],
        }


def _measure(estimator: Estimator) -> str:
    """What the model's scores add up to: `edits`, `hours`, `time` in no known unit, or ""."""
    schema = estimator.schema
    if not estimator.calibrators or schema.higher_is_better or schema.label_range[0] < 0:
        return ""
    if labels.is_hter(schema.label_name):
        return "edits" if "mt" in schema.input_sets[-1] else ""
    if labels.unit_seconds(schema.label_name):
        return "hours"
    return "time" if labels.is_time(schema.label_name) else ""
