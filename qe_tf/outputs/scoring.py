"""Scores a job's blocks, and says what a user should know about the job as a whole."""

import itertools
import logging
from collections.abc import Iterable, Iterator
from typing import Any

from qe_tf.core.errors import DataError
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.estimator import Estimator
from qe_tf.inputs import pooling
from qe_tf.inputs.reading import BLOCK_ROWS
from qe_tf.outputs.decisions import DecisionCount

_log = logging.getLogger(__name__)


def scored(
    estimator: Estimator, blocks: Iterable[Segments], **options: Any
) -> Iterator[tuple[Segments, Prediction]]:
    """Each block with its prediction. Logs each file's warning, and the decisions' count.

    Args:
        estimator: The model.
        blocks: Segments with `files`, none spanning two files.
        **options: Those of `estimator.predict`.
    """
    count, last_file = DecisionCount(), None
    for batch in _batches(blocks):
        try:
            prediction = estimator.predict(pooling.concatenated(batch), **options)
        except DataError as error:
            names = dict.fromkeys((batch[0].first_file, batch[-1].first_file))
            raise DataError(f"scoring {' to '.join(names)}: {error}") from error
        if prediction.skip_rule:
            count.add(prediction)
        ends = itertools.accumulate(map(len, batch))
        for segments, end in zip(batch, ends, strict=True):
            if segments.first_file != last_file and (warning := estimator.file_warning(segments)):
                _log.warning("%s: %s", segments.first_file, warning)
            last_file = segments.first_file
            yield segments, prediction.take(range(end - len(segments), end))
    if not estimator.has_scale:
        _log.info(
            "These scores are for ranking: the ready-made model has not seen your engine, so they "
            "are not HTER. For intervals and skips, train with --encoder=general."
        )
    elif not estimator.calibrators:
        _log.warning("No intervals: this model was trained without calibration.")
    if count.rule:
        _log.info("%s", count.text())


def _batches(blocks: Iterable[Segments]) -> Iterator[list[Segments]]:
    """Runs of blocks with the same inputs. A call for each short file would be slow."""
    for _, alike in itertools.groupby(blocks, lambda segments: segments.inputs):
        batch, rows = [], 0
        for segments in alike:
            batch.append(segments)
            rows += len(segments)
            if rows >= BLOCK_ROWS:
                yield batch
                batch, rows = [], 0
        if batch:
            yield batch
