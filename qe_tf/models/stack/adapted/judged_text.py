"""What the ready-made model says and sees of some segments, as columns and matrices."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.special import logit

from qe_tf.core.errors import DataError
from qe_tf.core.findings import Finding
from qe_tf.core.segments import Segments
from qe_tf.models.general import findings, pairing
from qe_tf.models.general.judge import Judge
from qe_tf.models.general.states import WORD_LAYERS
from qe_tf.models.stack.columns import Columns
from qe_tf.text.bitext import Bitext

SCORE, EDIT_RISK = "general/score", "general/edit_risk"
_POOLED_STATES = ("src_state", "mt_state", "mismatch")
_COSINES = tuple(f"general/best_cosine_{layer}" for layer in WORD_LAYERS)
# Chances are kept this far from 0 and 1, so that their log-odds are finite.
_MARGIN = 1e-4


@dataclasses.dataclass(frozen=True)
class JudgedText:
    """Segments that the ready-made model has read. None of it depends on their labels.

    Attributes:
        text: Their tokens.
        scores: What that model concludes of each segment.
        alignment: How well each segment's two sides match.
        states: By name, pooled states for each segment, [rows, width].
        word_scores: What it concludes of each translated word.
        word_alignment: How well each of those is matched.
        word_states: Their states, in half precision, [words, width].
        meaning: For a prediction's `meaning`, [rows].
        meaning_findings: Likewise.
    """

    text: Bitext
    scores: Columns
    alignment: Columns
    states: dict[str, np.ndarray]
    word_scores: Columns
    word_alignment: Columns
    word_states: np.ndarray
    meaning: np.ndarray
    meaning_findings: list[list[Finding]]

    @classmethod
    def of(cls, segments: Segments, judge: Judge) -> Self:
        """Reads at least one segment."""
        if segments.src is None:
            raise DataError("the ready-made model needs each translation's source text")
        text = Bitext.of(segments)
        judged = judge(segments.src, segments.text("mt"), with_details=True)
        seen = [judgement.details for judgement in judged if judgement.details]
        meaning, found = findings.of_segments(segments, judged)
        src_words = _named([own.src_columns for own in seen])
        mt_words = _named([own.mt_columns for own in seen])
        cosine = np.array([own.cosine for own in seen])
        alignment = {"general/cosine": cosine, "general/log_distance": np.log(1.01 - cosine)}
        for name, side, words in (("src", text.src, src_words), ("mt", text.mt, mt_words)):
            alignment |= {f"{name}/{key}": side.mean(column) for key, column in words.items()}
            alignment |= {f"{name}/{key}/lowest": -side.maximum(-words[key]) for key in _COSINES}
        return cls(
            text,
            {
                SCORE: _log_odds(np.array([judgement.score for judgement in judged])),
                "general/assessment": np.array([own.assessment for own in seen]),
                "general/meaning": _log_odds(meaning),
            },
            alignment,
            {name: np.array([getattr(own, name) for own in seen]) for name in _POOLED_STATES},
            {
                EDIT_RISK: np.concatenate([judgement.edit_risk for judgement in judged]),
                "general/error": np.concatenate([judgement.mt_errors for judgement in judged]),
            },
            mt_words,
            np.concatenate([own.word_states for own in seen]),
            meaning,
            found,
        )


def _named(by_segment: Sequence[np.ndarray]) -> Columns:
    words = np.concatenate(by_segment, dtype=np.float32)
    return {
        f"general/{name}": column for name, column in zip(pairing.COLUMNS, words.T, strict=True)
    }


def _log_odds(chances: np.ndarray) -> np.ndarray:
    return logit(np.clip(chances, _MARGIN, 1 - _MARGIN))
