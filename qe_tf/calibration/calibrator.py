"""Turns a model's scores into intervals and a skip threshold, by how it did on held-out rows."""

import dataclasses
import math
from typing import Self

import numpy as np

from qe_tf.calibration import correction, intervals, skipping
from qe_tf.calibration.correction import Correction
from qe_tf.calibration.intervals import ErrorLine
from qe_tf.calibration.totals import JobErrors, Total
from qe_tf.calibration.word_risks import WordRiskCorrection
from qe_tf.core.prediction import Prediction, SkipRule
from qe_tf.core.schema import Schema
from qe_tf.core.segments import Segments
from qe_tf.core.state import Fitted
from qe_tf.metrics import held_out


@dataclasses.dataclass(frozen=True, eq=False)
class Calibrator(Fitted):
    """The scores and true labels of the calibration rows, for one set of inputs.

    Attributes:
        score: Each row's score, corrected out of fold if there is a correction, [rows].
        expected_error: The size of error that the model expected there, [rows].
        label: Its true label, [rows].
        warned: Whether any check fired on it, [rows].
        beats_mean: Whether the scores are closer than the training mean, and follow the labels.
        error_line: Gives the expected error, if the model has no deviation.
        correction: Maps scores to the dev labels' scale, if they needed it.
        word_correction: Maps the words' risks to the dev set's editors.
    """

    score: np.ndarray
    expected_error: np.ndarray
    label: np.ndarray
    warned: np.ndarray
    beats_mean: bool
    error_line: ErrorLine | None = None
    correction: Correction | None = None
    word_correction: WordRiskCorrection | None = None

    @classmethod
    def fit(
        cls,
        held: Segments,
        prediction: Prediction,
        training_mean: float,
        error_line: ErrorLine | None,
        correct_within: tuple[float, float] | None,
    ) -> Self:
        """Records how the model did.

        Args:
            held: Labelled rows that the model never saw, no two of them alike.
            prediction: Its uncalibrated prediction for them.
            training_mean: The mean training label.
            error_line: For a model that gives no deviation.
            correct_within: The range of labels, if scores may be corrected to these rows.
        """
        curve, word_curve, score = None, None, prediction.score
        if correct_within and len(held) >= correction.MIN_ROWS:
            # Words are many, so their curve is sound even where the scores' is not worth having.
            word_curve = WordRiskCorrection.fit(held, prediction)
            curve, score = correction.if_needed(score, held.gold, correct_within)
        return cls(
            score,
            _expected_error(prediction.replace(score=score), error_line),
            held.gold,
            np.array([*map(bool, prediction.findings or ())], bool),
            held_out.beats_mean(held.gold, score, training_mean),
            error_line,
            curve,
            word_curve,
        )

    def corrected(self, prediction: Prediction) -> Prediction:
        """The prediction on the calibration rows' scale."""
        if self.correction:
            prediction = prediction.replace(score=self.correction(prediction.score))
        return self.word_correction(prediction) if self.word_correction else prediction

    def interval(self, prediction: Prediction, coverage: float) -> tuple[np.ndarray, np.ndarray]:
        """The lower and upper end for each of the (corrected) scores, [segments]."""
        below, above = intervals.margins((self.label - self.score) / self.expected_error, coverage)
        size = _expected_error(prediction, self.error_line)
        return prediction.score + below * size, prediction.score + above * size

    def total(self, prediction: Prediction, weights: np.ndarray) -> Total:
        """The sum of the (corrected) scores, each times its weight, [segments]."""
        residuals = (self.label - self.score) / self.expected_error
        errors = JobErrors.fit(residuals, np.zeros(len(residuals)))
        size = _expected_error(prediction, self.error_line)
        return errors.total(weights * prediction.score, weights * size)

    def skip_rule(self, limit: float, risk: float, schema: Schema) -> SkipRule:
        """The rule under which at most `risk` of the skipped segments are worse than `limit`."""
        sign, needed = schema.sign, skipping.min_rows(risk)
        schema.check_limit(limit)
        score, label = sign * self.score[~self.warned], sign * self.label[~self.warned]
        if len(score) < needed:
            return SkipRule(
                limit,
                risk,
                obstacle=f"this risk needs {needed} distinct held-out segments without a warning, "
                f"and the model has {len(score)}",
            )
        if not self.beats_mean:
            return SkipRule(limit, risk, obstacle="the model is no better than the training mean")
        threshold = skipping.threshold(score, label - sign * limit > 1e-9, risk)
        if threshold == -math.inf:
            return SkipRule(
                limit,
                risk,
                obstacle="too many of the best-scored held-out segments passed the limit",
            )
        return SkipRule(limit, risk, threshold)


def _expected_error(prediction: Prediction, error_line: ErrorLine | None) -> np.ndarray:
    if prediction.deviation is not None:
        return np.maximum(prediction.deviation, 1e-12)
    return error_line(prediction.score) if error_line else np.ones(len(prediction))
