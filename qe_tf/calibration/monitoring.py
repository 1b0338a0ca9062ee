"""Whether a model is still right, going by a job that has since been finished."""

import dataclasses
import math
from typing import Any, Self

import numpy as np
from scipy.special import bdtr, bdtrc, ndtri

from qe_tf.calibration.totals import Total
from qe_tf.core.errors import DataError
from qe_tf.core.prediction import Prediction
from qe_tf.core.schema import Schema
from qe_tf.core.segments import Segments
from qe_tf.data import labelling, splits
from qe_tf.metrics import effort, sentence
from qe_tf.metrics.held_out import Report
from qe_tf.text import word_count

# Fewer distinct segments than these could pass any model.
_MIN_ROWS = 30
# Each test's chance of a false alarm, one-sided, so that a sound model seldom fails any.
_LEVEL = 0.01
# Jobs differ, so coverage may fall this far short before it counts.
_COVERAGE_SLACK = 0.05
# The share of jobs whose work falls within the range that the bias is held to.
_TOTAL_COVERAGE = 0.95
# The ranking has failed if it keeps less than this share of its Spearman correlation in training.
_KEPT_CORRELATION = 0.5


@dataclasses.dataclass(frozen=True)
class MissedSkip:
    """A segment that was marked `skip`, and turned out worse than the limit."""

    file: str
    id: str
    source: str
    mt: str
    score: float
    label: float


@dataclasses.dataclass(frozen=True)
class Skips:
    """How the skip rule did.

    Attributes:
        limit: The worst label that a skipped segment may have.
        risk: The most that should be worse, as a share of the skipped segments.
        obstacle: Why the model can skip nothing, if so.
        skipped: How many segments it skipped.
        missed: Those of them that were worse, worst first.
    """

    limit: float
    risk: float
    obstacle: str
    skipped: int
    missed: list[MissedSkip]


@dataclasses.dataclass(frozen=True)
class Level:
    """How the scores' scale held.

    Attributes:
        mean_score: Over the job's segments.
        mean_label: Likewise.
        bias: The first less the second.
        work_ratio: The work that the job took, over the work that was expected.
        coverage: The share of labels that fell within their intervals.
        promised_coverage: The share that should have.
    """

    mean_score: float
    mean_label: float
    bias: float
    work_ratio: float | None
    coverage: float
    promised_coverage: float


@dataclasses.dataclass(frozen=True)
class Evaluation:
    """A model's record on a finished job.

    Attributes:
        segments: How many were judged.
        model: The scores' Pearson, Spearman, MAE and RMSE. The last two are None without a scale.
        length: Pearson and Spearman for the count of words, in its better direction, if any.
        worst_fifth: The editing that the scores find, beside what length finds.
        level: None for a model without intervals.
        skips: None unless a limit was given.
        warnings: For each file that is unlike the training data, or swapped, a sentence on that.
        reasons: Why the model should be trained again. Empty if nothing says so.
    """

    segments: int
    model: dict[str, float | None]
    length: dict[str, float | None]
    worst_fifth: effort.WorstFifth | None
    level: Level | None
    skips: Skips | None
    warnings: dict[str, str]
    reasons: list[str]

    @property
    def train_again(self) -> bool:
        """Whether the job shows, beyond chance, that the model no longer holds."""
        return bool(self.reasons)

    def to_dict(self) -> dict[str, Any]:
        """All of it, as `json.dumps` can write it."""
        return {"train_again": self.train_again} | dataclasses.asdict(self)


@dataclasses.dataclass(frozen=True, eq=False)
class FinishedJob:
    """Labelled segments, to hold a model's predictions against.

    Attributes:
        segments: Without any locked ones.
        schema: The model's.
        distinct: The positions of one of each set of near-duplicates. Tests count only these.
    """

    segments: Segments
    schema: Schema
    distinct: np.ndarray

    @classmethod
    def of(cls, segments: Segments, schema: Schema, label_divisor: float) -> Self:
        """Raises DataError if the labels are not of the model's kind, or too few."""
        if segments.locked:
            segments = segments.take(~np.array(segments.locked))
        segments = labelling.like_model(segments, schema, label_divisor)
        distinct = splits.first_of_each(splits.clusters(segments))
        if len(distinct) < _MIN_ROWS:
            raise DataError(
                f"{len(distinct)} distinct segments are too few to judge a model by; "
                f"give {_MIN_ROWS} or more, from several jobs if need be"
            )
        return cls(segments, schema, distinct)

    def judge(
        self,
        prediction: Prediction,
        coverage: float,
        total: Total | None,
        report: Report | None,
        warnings: dict[str, str],
    ) -> Evaluation:
        """Compares a prediction with the labels.

        Args:
            prediction: For `segments`.
            coverage: What its intervals were asked to hold.
            total: Its sum under `effort.weights`. None for a model without intervals.
            report: How the model did in training, if that is known.
            warnings: On whole files, by name.
        """
        gold, level = self.segments.gold, None
        reasons: list[str] = []
        model = sentence.summary(gold, prediction.score)
        if total is None:
            model |= {"mae": None, "rmse": None}
        else:
            level, reasons = self._level(prediction, coverage, total)
        skips, skip_reasons = self._skips(prediction)
        length, ranking_reasons = self._ranking(prediction.score, report)
        has_direction = self.schema.higher_is_better is not None
        return Evaluation(
            len(gold),
            model,
            length,
            effort.worst_fifth(self.segments, prediction.score, self.schema)
            if has_direction
            else None,
            level,
            skips,
            warnings,
            [*reasons, *skip_reasons, *ranking_reasons],
        )

    def _level(
        self, prediction: Prediction, coverage: float, total: Total
    ) -> tuple[Level, list[str]]:
        gold, score, reasons = self.segments.gold, prediction.score, []
        inside = (prediction.lower <= gold + 1e-9) & (gold - 1e-9 <= prediction.upper)
        tolerated = max(coverage - _COVERAGE_SLACK, 0)
        if bdtr(inside[self.distinct].sum(), len(self.distinct), tolerated) < _LEVEL:
            reasons.append(f"The intervals hold {inside.mean():.0%} of labels, not {coverage:.0%}.")
        # Labels with no direction have no best end, so their work counts from the lowest.
        schema = self.schema.with_direction(bool(self.schema.higher_is_better))
        actual, expected = (effort.work(v, self.segments, schema).sum() for v in (gold, score))
        lower, upper = dataclasses.replace(total, expected=expected).interval(_TOTAL_COVERAGE)
        if not lower <= actual <= upper:
            side = "high" if schema.sign * (expected - actual) > 0 else "low"
            reasons.append(f"The scores are too {side}, by more than jobs usually differ.")
        means = float(score.mean()), float(gold.mean())
        ratio = float(actual / expected) if expected and schema.measures_work else None
        return Level(*means, means[0] - means[1], ratio, float(inside.mean()), coverage), reasons

    def _skips(self, prediction: Prediction) -> tuple[Skips | None, list[str]]:
        if (rule := prediction.skip_rule) is None:
            return None, []
        gold, skipped = self.segments.gold, np.array(prediction.decision) == "skip"
        missed = skipped & self.schema.is_worse(gold, rule.limit)
        worst_first = np.argsort(-self.schema.sign * gold, kind="stable")
        listed = [self._missed(row, prediction) for row in worst_first[missed[worst_first]]]
        skips = Skips(rule.limit, rule.risk, rule.obstacle, int(skipped.sum()), listed)
        misses, rows = (mask[self.distinct].sum() for mask in (missed, skipped))
        if not misses or bdtrc(misses - 1, rows, rule.risk) >= _LEVEL:
            return skips, []
        share = len(listed) / skips.skipped
        return skips, [f"{share:.0%} of the skips missed, against a risk of {rule.risk:.0%}."]

    def _missed(self, row: int, prediction: Prediction) -> MissedSkip:
        job = self.segments
        texts = (column[row] if column else "" for column in (job.files, job.ids, job.src, job.mt))
        file, name, source, mt = texts
        return MissedSkip(
            file, name, source, mt, float(prediction.score[row]), float(job.gold[row])
        )

    def _ranking(
        self, score: np.ndarray, report: Report | None
    ) -> tuple[dict[str, float | None], list[str]]:
        gold, words = self.segments.gold, word_count.of_segments(self.segments)
        length = {
            name: sentence.number(abs(sentence.MAIN[name](gold, words)))
            for name in ("pearson", "spearman")
        }
        if not sentence.varies(gold):
            return length, []
        found = sentence.number(sentence.spearman(gold, score)) or 0.0
        # The most that the correlation can be, given this job's sampling error.
        at_most = found - float(ndtri(_LEVEL)) / math.sqrt(len(self.distinct) - 1)
        in_training = (report and report["model"]["spearman"]) or 0.0
        start = f"The scores rank with a Spearman correlation of {found:.2f}"
        if at_most < _KEPT_CORRELATION * in_training:
            return length, [f"{start}, against {in_training:.2f} in training."]
        if at_most < (by_length := length["spearman"] or 0.0):
            return length, [f"{start}, and length alone with {by_length:.2f}."]
        return length, []
