"""`meaning`: a lost negation, an opposite, a swapped name, or lost or invented content."""

import dataclasses
import threading

import numpy as np

from qe_tf.checks import wrong_language
from qe_tf.checks.protocol import Findings
from qe_tf.core.errors import UnavailableError
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.models.general import findings as general_findings
from qe_tf.models.general import parts
from qe_tf.models.general.judge import Judge

# The `meaning` of a translation in the wrong language.
CERTAIN = 1.0
# There is nothing to compare in a segment with one of these findings.
_UNREAD = ("locked", "empty")
_TURN_OFF = "Give --nomeaning to skip without it"


@dataclasses.dataclass(eq=False)
class MeaningCheck:
    """Asks the ready-made model whether translations mean what their sources do.

    Its encoder is loaded, and downloaded if need be, when it first has a segment to read.

    Attributes:
        encoder: A local copy of LaBSE, if the hub's is not to be used.
    """

    encoder: str = ""

    def __post_init__(self) -> None:
        self._loading = threading.Lock()
        self._judge: Judge | None = None
        self._failure = ""

    def apply(self, prediction: Prediction, segments: Segments) -> Prediction:
        """The prediction with `meaning` and its findings, and with no `skip` that it did not pass.

        It reads the rows that are marked `skip`; or every row, if the model has judged them itself.
        """
        findings = list(prediction.findings or [[]] * len(segments))
        decision = np.array(prediction.decision or ["review"] * len(segments), object)
        is_wanted = (decision == "skip") | (prediction.meaning is not None)
        is_comparable = [not any(found.check in _UNREAD for found in own) for own in findings]
        rows = np.flatnonzero(is_wanted & np.array(is_comparable, bool))
        meaning, rule = np.full(len(segments), np.nan), prediction.skip_rule
        try:
            meaning[rows], found = self._judged(prediction, segments, rows)
        except UnavailableError as error:
            decision[rows] = "review"
            rule = rule and dataclasses.replace(rule, obstacle=str(error))
        else:
            misplaced = wrong_language.check(segments) if len(rows) else []
            for row, own in zip(rows, found, strict=True):
                if misplaced[row]:
                    meaning[row], own = CERTAIN, misplaced[row]
                if own:
                    findings[row], decision[row] = findings[row] + own, "review"
        return prediction.replace(
            meaning=meaning,
            meaning_findings=None,
            findings=findings,
            decision=prediction.decision and decision.tolist(),
            skip_rule=rule,
        )

    def _judged(
        self, prediction: Prediction, segments: Segments, rows: np.ndarray
    ) -> tuple[np.ndarray, Findings]:
        if prediction.meaning is not None and prediction.meaning_findings is not None:
            return prediction.meaning[rows], [prediction.meaning_findings[row] for row in rows]
        if not len(segments) or (prediction.skip_rule and prediction.skip_rule.obstacle):
            return np.zeros(0), []
        # These fail even with no row to read, so that all of a job's blocks give one reason.
        if segments.src is None or segments.mt is None:
            raise UnavailableError(
                f"the meaning check needs both the source and the translation. {_TURN_OFF}"
            )
        read = segments.take(rows)
        return general_findings.of_segments(read, self._loaded()(read.text("src"), read.text("mt")))

    def _loaded(self) -> Judge:
        with self._loading:
            # A failure is remembered, since each try may wait long for the network.
            if self._judge is None and not self._failure:
                try:
                    self._judge = _shipped_judge(self.encoder)
                except UnavailableError as error:
                    self._failure = str(error)
        if self._judge is None:
            raise UnavailableError(
                f"the meaning check has no encoder. {_TURN_OFF}, or --meaning_encoder=FOLDER for a "
                f"local copy of LaBSE. The cause: {self._failure}"
            )
        return self._judge


def _shipped_judge(encoder: str) -> Judge:
    return Judge(parts.shipped(), encoder)
