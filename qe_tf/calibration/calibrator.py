"""Turns a model's scores into intervals, chances and a skip rule, by how it did on unseen rows."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np

from qe_tf.calibration import chances, correction, intervals, skipping
from qe_tf.calibration.chances import Chances
from qe_tf.calibration.correction import Correction
from qe_tf.calibration.intervals import ErrorLine, MarginTable
from qe_tf.calibration.totals import JobErrors, Total
from qe_tf.calibration.word_risks import WordRiskCorrection
from qe_tf.core import labels
from qe_tf.core.prediction import Prediction, SkipRule
from qe_tf.core.schema import Schema
from qe_tf.core.segments import Segments
from qe_tf.core.state import Fitted
from qe_tf.data import splits
from qe_tf.metrics import held_out
from qe_tf.text import word_count

Result = TypeVar("Result")
# A service may be asked for any number of limits, risks and coverages.
_MAX_REMEMBERED = 64


@dataclasses.dataclass(frozen=True, eq=False)
class Calibrator(Fitted):
    """The scores and true labels of the calibration rows, for one set of inputs.

    Attributes:
        score: Each row's score, corrected out of fold if there is a correction, [rows].
        expected_error: The size of error that the model expected there, [rows].
        label: Its true label, [rows].
        words: Its length, [rows].
        job: The number of its job, [rows].
        warned: Whether any check fired on it, [rows].
        beats_mean: Whether the scores are closer than the training mean, and follow the labels.
        warning: Which checks fired on each row. Format 1 lacks it, and has one kind of interval.
        error_line: Gives the expected error, if the model has no deviation.
        correction: Maps scores to the dev labels' scale, if they needed it.
        word_correction: Maps the words' risks to the dev set's editors.
    """

    score: np.ndarray
    expected_error: np.ndarray
    label: np.ndarray
    words: np.ndarray
    job: np.ndarray
    warned: np.ndarray
    beats_mean: bool
    warning: tuple[str, ...] | None = None
    error_line: ErrorLine | None = None
    correction: Correction | None = None
    word_correction: WordRiskCorrection | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "_remembered", {})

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
        warned = _warned(prediction)
        # A few false alarms, whose scores the checks made far worse, can hide a sound model.
        beats_mean = any(
            held_out.beats_mean(held.gold[rows], score[rows], training_mean)
            for rows in (~warned, slice(None))
        )
        return cls(
            score,
            _expected_error(prediction.replace(score=score), error_line),
            held.gold,
            word_count.of_segments(held),
            splits.jobs(held),
            warned,
            beats_mean,
            tuple(prediction.warning or ()) or None,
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
        tail = intervals.tail(coverage)
        lower, upper = self._ends(prediction, tail)
        if self.warning is None or prediction.p_untouched is None:
            return lower, upper
        # Many labels are exactly 0, so an end just above it would miss far too often. An interval
        # from 0 misses nothing below, and leaves both tails to its upper end.
        from_zero = prediction.p_untouched > tail
        # A check's segments are too mixed for that: some of them would miss at both ends.
        is_one_sided = from_zero & ~_warned(prediction)
        upper = np.where(is_one_sided, self._ends(prediction, 2 * tail)[1], upper)
        return np.where(from_zero, lower.clip(max=0), lower), upper

    def total(self, prediction: Prediction, weights: np.ndarray) -> Total:
        """The sum of the (corrected) scores, each times its weight, [segments]."""
        size = _expected_error(prediction, self.error_line)
        return self._once(self._job_errors).total(weights * prediction.score, weights * size)

    @property
    def gives_chances(self) -> bool:
        """Whether it has the rows to estimate a chance from."""
        return len(self.label) >= intervals.MIN_ROWS

    def chance_over(
        self, limit: float, prediction: Prediction, words: np.ndarray, schema: Schema
    ) -> np.ndarray:
        """Each segment's chance of a label worse than `limit`, [segments].

        Args:
            limit: On the labels' scale.
            prediction: The segments' corrected prediction.
            words: Their lengths, [segments].
            schema: The model's.
        """
        size = _expected_error(prediction, self.error_line)
        known = np.column_stack([schema.sign * prediction.score, size, words])
        return self._once(self._chances, limit, schema)(known)

    def skip_rule(self, limit: float, risk: float, schema: Schema) -> SkipRule:
        """The rule under which at most `risk` of the skipped segments are worse than `limit`."""
        schema.check_limit(limit)
        return self._once(self._skip_rule, limit, risk, schema)

    def skipped(self, rule: SkipRule, schema: Schema) -> np.ndarray:
        """A mask of the calibration rows that a rule would skip, [rows]."""
        if rule.obstacle:
            return np.zeros(len(self.label), bool)
        return ~self.warned & (self._once(self._cross_fitted, rule.limit, schema) <= rule.threshold)

    def _once(self, method: Callable[..., Result], *arguments: Any) -> Result:
        """The method's result. It is kept, since a job is scored a block at a time."""
        remembered, key = vars(self)["_remembered"], (method.__name__, *arguments)
        if (result := remembered.get(key)) is None:
            if len(remembered) >= _MAX_REMEMBERED:
                remembered.clear()
            result = remembered[key] = method(*arguments)
        return result

    @property
    def _residuals(self) -> np.ndarray:
        return (self.label - self.score) / self.expected_error

    def _ends(self, prediction: Prediction, beyond: float) -> tuple[np.ndarray, np.ndarray]:
        table = self._once(self._margin_table, beyond)
        size = _expected_error(prediction, self.error_line)
        below, above = table(prediction.score, size, prediction.findings or ()).T
        return prediction.score + below, prediction.score + above

    def _margin_table(self, beyond: float) -> MarginTable:
        if self.warning is None:
            return MarginTable.pooled(self._residuals, beyond)
        errors = self.label - self.score
        return MarginTable.by_kind(errors, self.expected_error, self.score, self.warning, beyond)

    def _job_errors(self) -> JobErrors:
        return JobErrors.fit(self._residuals, self.job)

    def _evidence(self, limit: float, schema: Schema) -> tuple[np.ndarray, list[np.ndarray]]:
        """What the chance of passing the limit is learned from."""
        # A segment is no likelier to pass the limit than to be edited at all.
        limits = {limit, 0.0} if labels.is_hter(schema.label_name) else {limit}
        known = np.column_stack([schema.sign * self.score, self.expected_error, self.words])
        return known, [schema.is_worse(self.label, each) for each in limits]

    def _chances(self, limit: float, schema: Schema) -> Chances:
        return Chances.fit(*self._evidence(limit, schema))

    def _cross_fitted(self, limit: float, schema: Schema) -> np.ndarray:
        return chances.cross_fitted(*self._evidence(limit, schema))

    def _skip_rule(self, limit: float, risk: float, schema: Schema) -> SkipRule:
        def blocked(obstacle: str) -> SkipRule:
            return SkipRule(limit, risk, obstacle=obstacle)

        usable, needed = ~self.warned, max(skipping.min_rows(risk), intervals.MIN_ROWS)
        if usable.sum() < needed:
            return blocked(
                f"this risk needs {needed} distinct held-out segments without a warning, "
                f"and the model has {usable.sum()}"
            )
        if not self.beats_mean:
            return blocked("the model is no better than the training mean")
        chance = self._once(self._cross_fitted, limit, schema)[usable]
        missed = schema.is_worse(self.label[usable], limit)
        threshold = skipping.threshold(chance, missed, self.job[usable], risk)
        if threshold > -math.inf:
            return SkipRule(limit, risk, threshold)
        if skipping.threshold(chance, missed, np.arange(len(chance)), risk) > -math.inf:
            return blocked("the held-out jobs are too few, or too unlike, to speak for the next")
        return blocked("too many of the best-scored held-out segments passed the limit")


def _warned(prediction: Prediction) -> np.ndarray:
    return np.array([*map(bool, prediction.findings or ())], bool)


def _expected_error(prediction: Prediction, error_line: ErrorLine | None) -> np.ndarray:
    if prediction.deviation is not None:
        return np.maximum(prediction.deviation, 1e-12)
    return error_line(prediction.score) if error_line else np.ones(len(prediction))
