"""Gives training and dev rows their labels, and makes sure that both mean the same by them."""

import numpy as np

from qe_tf.core import labels
from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.schema import Schema
from qe_tf.core.segments import DESCRIPTIONS, Segments
from qe_tf.text import hter

# Labels whose mean sizes differ by this factor are on different scales, such as 0-1 and 0-100.
_SCALE_FACTOR = 20


def labelled(segments: Segments, higher_is_better: bool | None) -> Segments:
    """The segments with their own labels or else HTER, in the direction given or else known."""
    if not segments.inputs:
        raise DataError("there is nothing to learn from: give text or features")
    segments = hter.labelled(segments)
    if higher_is_better and labels.is_hter(segments.label_name):
        raise SettingError("the labels are HTER, where lower is better; drop --higher_is_better")
    choices = (
        higher_is_better,
        segments.higher_is_better,
        labels.known_direction(segments.label_name),
    )
    return segments.replace(higher_is_better=next((c for c in choices if c is not None), None))


def like_model(segments: Segments, schema: Schema, label_divisor: float) -> Segments:
    """The segments with labels of the kind that a model learned. Raises DataError without them."""
    if segments.pe is None and segments.labels is None:
        raise DataError(
            "a finished job has post-edits or labels, and this has neither. In a table, name their "
            "column with --pe_column or --label_column; for an export, give --pre_edit"
        )
    wants_hter = labels.is_hter(schema.label_name)
    if wants_hter and segments.pe is not None and not labels.is_hter(segments.label_name):
        segments = segments.replace(labels=None, label_name="", higher_is_better=None)
    segments = labelled(segments, None)
    segments = segments.replace(labels=segments.gold / label_divisor)
    ends = np.array(schema.label_range)
    known = Segments(
        labels=ends, label_name=schema.label_name, higher_is_better=schema.higher_is_better
    )
    if len(segments) and (_kinds_differ(known, segments) or _scales_differ(ends, segments.gold)):
        raise DataError(
            f"the model learned {_described(known)}, but this job's labels are "
            f"{_described(segments)}; name the right column with --label_column or --pe_column"
        )
    return segments


def _scales_differ(ends: np.ndarray, values: np.ndarray) -> bool:
    low, high = sorted(np.abs(part).max() for part in (ends, values))
    return bool(0 < _SCALE_FACTOR * low < high)


def require_direction(segments: Segments) -> None:
    """Raises SettingError if it is not known which end of the labels is the good one."""
    if segments.higher_is_better is None:
        name = f"{segments.label_name!r}" if segments.label_name else "these labels"
        span = f"from {segments.gold.min():g} to {segments.gold.max():g}"
        raise SettingError(f"the direction of {name}, {span}, is not known: {labels.ASK_DIRECTION}")


def check_alike(train: Segments, dev: Segments) -> None:
    """Raises DataError unless the dev rows have the training rows' inputs and kind of label."""
    if missing := [DESCRIPTIONS[name] for name in train.inputs if name not in dev.inputs]:
        raise DataError(f"the training set has {' and '.join(missing)}, but the dev set does not")
    if train.features is not None and train.features.shape[1] != dev.feature_matrix.shape[1]:
        raise DataError(
            f"the training set has {train.features.shape[1]} feature columns, "
            f"but the dev set has {dev.feature_matrix.shape[1]}"
        )
    if not (len(train) and len(dev)):
        return
    if _kinds_differ(train, dev):
        raise DataError(
            f"the training labels are {_described(train)}, but the dev labels are "
            f"{_described(dev)}; give both sets the same kind of label"
        )
    sizes = [np.abs(part.gold).mean() for part in (train, dev)]
    if 0 < _SCALE_FACTOR * min(sizes) < max(sizes):
        raise DataError(
            f"training labels average {sizes[0]:.3g} and dev labels {sizes[1]:.3g}: "
            "put both on one scale"
        )


def _kinds_differ(train: Segments, dev: Segments) -> bool:
    if {train.higher_is_better, dev.higher_is_better} == {True, False}:
        return True
    names = [part.label_name for part in (train, dev)]
    if all(names) and labels.is_hter(names[0]) != labels.is_hter(names[1]):
        return True
    # Labels of one kind overlap.
    first, second = train.gold, dev.gold
    apart = first.min() >= second.max() or second.min() >= first.max()
    return bool(apart and names[0] != names[1] and np.ptp(first) and np.ptp(second))


def _described(segments: Segments) -> str:
    name = "HTER" if labels.is_hter(segments.label_name) else repr(segments.label_name or "scores")
    end = {True: ", higher is better", False: ", lower is better", None: ""}
    span = f"{segments.gold.min():g} to {segments.gold.max():g}"
    return f"{name} ({span}{end[segments.higher_is_better]})"
