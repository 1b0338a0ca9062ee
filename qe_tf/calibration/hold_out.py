"""Chooses the calibration rows. They must be as new to the model as the next job will be.

A near-duplicate of a training row is easy, and would narrow the intervals. Near-duplicates of each
other would count one piece of evidence several times, so only one of them is used.
"""

import logging
from typing import NamedTuple

import numpy as np

from qe_tf.core.segments import Segments
from qe_tf.data import splits

# Each fold costs a fit on the others. With two, a large set takes twice as long in all.
_FOLDS, _FEWER_FOLDS, _FEWER_FOLDS_ROWS = 3, 2, 3000
# More calibration rows than these would only make the model larger and slower to open.
_MAX_ROWS = 20_000
_MIN_TRAINING_ROWS = 3
_log = logging.getLogger(__name__)


class Fold(NamedTuple):
    """The positions of the rows to learn from, and of the calibration rows among the rest."""

    train: np.ndarray
    held: np.ndarray


def folds(segments: Segments, seed: int) -> list[Fold]:
    """Folds that hold out each distinct segment once. Jobs and near-duplicates go as one."""
    cluster = splits.clusters(segments)
    bundle = splits.bundles(cluster, segments.replace(groups=splits.jobs(segments)), seed)
    count = _FOLDS if len(segments) <= _FEWER_FOLDS_ROWS else _FEWER_FOLDS
    fold = splits.even_folds(bundle if bundle.any() else cluster, count, seed)
    distinct = np.sort(splits.representatives(cluster, seed))
    if len(distinct) < len(segments):
        _log.info(
            "%s segments are %s distinct ones and their near-duplicates, which are held out "
            "together and counted once.",
            *(f"{len(rows):,}" for rows in (segments, distinct)),
        )
    used = distinct[splits.sample(len(distinct), _MAX_ROWS, seed)]
    found = (Fold(np.flatnonzero(fold != k), used[fold[used] == k]) for k in range(count))
    return [each for each in found if len(each.held) and len(each.train) >= _MIN_TRAINING_ROWS]


def from_dev(dev: Segments, train: Segments) -> Segments:
    """The dev rows that resemble neither a training row nor an earlier dev row."""
    new = dev.take(~splits.seen_in(dev, train))
    if len(new):
        new = new.take(np.sort(splits.first_of_each(splits.clusters(new))))
    if len(new) < len(dev):
        _log.info(
            "Calibrating on %d of the %d dev segments. The rest nearly repeat a training segment "
            "or another dev segment.",
            len(new),
            len(dev),
        )
    return new
