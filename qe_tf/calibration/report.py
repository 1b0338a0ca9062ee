"""Works out the report that ends training, from the calibration rows."""

import itertools

import numpy as np

from qe_tf.calibration.calibrator import Calibrator
from qe_tf.core import labels
from qe_tf.core.schema import Schema
from qe_tf.core.segments import Segments
from qe_tf.metrics import effort, held_out, sentence

# The HTER limits, and the risks, at which it says how much can be skipped.
_LIMITS, _RISKS = (0.0, 0.1, 0.2, 0.3), (0.05, 0.1, 0.2)


def of(
    calibrator: Calibrator, held: Segments, training_mean: float, schema: Schema
) -> held_out.Report:
    """The report for a calibrator, and the labelled rows that it was fitted to."""
    report: held_out.Report = {
        "segments": len(held),
        "model": sentence.summary(held.gold, calibrator.score),
        "training_mean": sentence.summary(held.gold, np.full(len(held), training_mean)),
        "beats_mean": calibrator.beats_mean,
        "editing_missed": {},
    }
    if schema.higher_is_better is None:
        return report
    editing = effort.work(held.gold, held, schema)
    report["editing_missed"] = held_out.editing_missed(schema.sign * calibrator.score, editing)
    if found := effort.worst_fifth(held, calibrator.score, schema):
        report["worst_fifth"] = found
    if labels.is_hter(schema.label_name) and calibrator.words.any():
        scale = labels.hter_scale(schema.label_range[1])
        pairs = itertools.product([scale * limit for limit in _LIMITS], _RISKS)
        report["skippable"] = [_skippable(calibrator, limit, risk, schema) for limit, risk in pairs]
    return report


def _skippable(
    calibrator: Calibrator, limit: float, risk: float, schema: Schema
) -> held_out.Skippable:
    skipped = calibrator.skipped(calibrator.skip_rule(limit, risk, schema), schema)
    words = calibrator.words
    return {"limit": limit, "risk": risk, "words": float(words[skipped].sum() / words.sum())}
