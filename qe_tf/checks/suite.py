"""The rule checks and the learned ones together, and what they do to a model's scores."""

import dataclasses
from typing import TYPE_CHECKING, Self

import numpy as np

from qe_tf.checks import rules
from qe_tf.checks.protocol import Assessment, LearnedCheck
from qe_tf.checks.truncated import Truncated
from qe_tf.checks.unfamiliar import Unfamiliar
from qe_tf.checks.unrelated import Unrelated
from qe_tf.checks.untranslated import Untranslated
from qe_tf.core.findings import Finding
from qe_tf.core.prediction import Prediction
from qe_tf.core.schema import Schema
from qe_tf.core.segments import Segments
from qe_tf.core.state import Fitted
from qe_tf.data import splits
from qe_tf.models.general.findings import WARNS_FROM

if TYPE_CHECKING:
    from qe_tf.checks.glossary import Glossary

_MAX_ROWS = 20_000
# Rule findings that settle a segment's badness, and leave nothing for another check to say.
_SETTLED = {"locked": 0.0, "empty": 1.0}


@dataclasses.dataclass(frozen=True, eq=False)
class CheckSuite(Fitted):
    """Finds the faults that a model trained on ordinary translations would overlook."""

    unfamiliar: Unfamiliar | None = None
    truncated: Truncated | None = None
    untranslated: Untranslated | None = None
    unrelated: Unrelated | None = None

    @classmethod
    def fit(cls, train: Segments, seed: int) -> Self:
        """Learns what the training text looks like."""
        unfamiliar = Unfamiliar.fit(train)
        if train.src is None or train.mt is None:
            return cls(unfamiliar)
        train = train.take(splits.sample(len(train), _MAX_ROWS, seed))
        return cls(
            unfamiliar,
            Truncated.fit(train),
            Untranslated.fit(train),
            Unrelated.fit(train, seed),
        )

    @classmethod
    def untrained(cls) -> Self:
        """The checks for a model that has seen none of the user's text."""
        return cls(untranslated=Untranslated.untrained())

    def apply(
        self,
        prediction: Prediction,
        segments: Segments,
        schema: Schema,
        glossary: "Glossary | None" = None,
    ) -> Prediction:
        """The prediction with its findings, and with worse scores where they call for that."""
        findings = rules.check(segments, glossary)
        settled = np.array([_settled_badness(found) for found in findings])
        assessments = self._assess(segments, prediction.meaning)
        for row in np.flatnonzero(np.isnan(settled)):
            learned = [found for assessment in assessments for found in assessment.findings[row]]
            findings[row] = findings[row] + learned
        score = prediction.score
        if schema.higher_is_better is not None:
            score = _worsened(score, assessments, settled, schema)
        return prediction.replace(score=score, findings=findings)

    def _assess(self, segments: Segments, meaning: np.ndarray | None) -> list[Assessment]:
        def assess(check: LearnedCheck) -> Assessment:
            found = check.assess(segments)
            if meaning is None or not isinstance(check, Truncated | Unrelated):
                return found
            # These guess at lost meaning, so where the model read none they only warn.
            is_lost = meaning >= WARNS_FROM
            return dataclasses.replace(
                found, pull=found.pull * is_lost, floor=found.floor * is_lost
            )

        has_pairs = segments.src is not None and segments.mt is not None
        on_pairs = (self.truncated, self.untranslated, self.unrelated) if has_pairs else ()
        return [assess(check) for check in (*on_pairs, self.unfamiliar) if check]


def _settled_badness(findings: list[Finding]) -> float:
    return next((_SETTLED[found.check] for found in findings if found.check in _SETTLED), np.nan)


def _worsened(
    score: np.ndarray, assessments: list[Assessment], settled: np.ndarray, schema: Schema
) -> np.ndarray:
    span = schema.worst_label - schema.best_label
    before = badness = (score - schema.best_label) / (span or 1)
    for assessment in assessments:
        badness = badness + assessment.pull * np.maximum(1 - badness, 0)
    for assessment in assessments:
        badness = np.where(assessment.floor > 0, np.maximum(badness, assessment.floor), badness)
    return score + (np.where(np.isnan(settled), badness, settled) - before) * span
