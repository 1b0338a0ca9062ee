"""The stack on top of the ready-made model.

1. `Regression` moves that model's score toward the user's labels. It works from a few dozen rows.
2. With post-edits, `LinearTagger` learns which words they changed.
3. `TextStack` reads both, beside its own columns. The more rows there are, the more it counts.
"""

import dataclasses
from typing import Self

import numpy as np

from qe_tf.core import labels
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.core.state import Fitted
from qe_tf.data import labelling
from qe_tf.models.general.judge import Judge
from qe_tf.models.stack.adapted.judged_text import EDIT_RISK, JudgedText
from qe_tf.models.stack.adapted.linear_tagger import LinearTagger
from qe_tf.models.stack.adapted.regression import Regression
from qe_tf.models.stack.text_stack import Hints, TextStack
from qe_tf.text import word_tags

# With this many training rows, the stack and the regression count alike. Chosen on dev sets.
_EVEN_ROWS = 1000
# Rows whose states are in memory at a time in prediction.
_BLOCK_ROWS = 2000


@dataclasses.dataclass(frozen=True, eq=False)
class AdaptedStack(Fitted):
    """The three parts, fitted. They must be given the `Judge` that they learned with.

    Attributes:
        label_ends: The best and the worst training label, [2].
        regression: Gives a segment's place between those.
        tagger: None without post-edits.
        stack: Reads the two.
        stack_weight: Its share of the score, beside the regression's.
    """

    label_ends: np.ndarray
    regression: Regression
    tagger: LinearTagger | None
    stack: TextStack
    stack_weight: float

    @classmethod
    def fit(cls, train: Segments, judge: Judge, fold: np.ndarray, seed: int) -> Self:
        """Learns from labelled rows and their folds, [rows]."""
        labelling.require_direction(train)
        judged, gold = JudgedText.of(train, judge), train.gold
        best, worst = sorted([gold.min(), gold.max()], reverse=bool(train.higher_is_better))
        regression, badness = Regression.cross_fit(
            judged, (gold - best) / (worst - best or 1), labels.is_time(train.label_name), fold
        )
        tagger = risk = None
        if pe := word_tags.post_edits(train):
            edited = word_tags.word_edits(judged.text.mt, pe)
            tagger, risk = LinearTagger.cross_fit(judged, edited, fold, seed)
        hints = _hints(judged, badness, risk)
        del judged  # Frees the states.
        stack = TextStack.fit(train, None, fold, seed, hints)
        weight = len(train) / (len(train) + _EVEN_ROWS)
        return cls(np.array([best, worst]), regression, tagger, stack, weight)

    def predict(self, segments: Segments, judge: Judge) -> Prediction:
        """Scores and deviations, word risks, and the meaning check's findings."""
        blocks = np.array_split(np.arange(len(segments)), len(segments) // _BLOCK_ROWS + 1)
        return Prediction.concatenate([self._predict(segments.take(b), judge) for b in blocks])

    def _predict(self, segments: Segments, judge: Judge) -> Prediction:
        judged = JudgedText.of(segments, judge)
        badness = self.regression.predict(judged)
        risk = self.tagger.predict(judged) if self.tagger else None
        stacked = self.stack.predict(segments, (), _hints(judged, badness, risk))
        regressed = np.interp(badness, (0, 1), self.label_ends)
        return stacked.replace(
            score=regressed + self.stack_weight * (stacked.score - regressed),
            word_risk=stacked.word_risk or judged.text.mt.split(judged.word_scores[EDIT_RISK]),
            meaning=judged.meaning,
            meaning_findings=judged.meaning_findings,
        )


def _hints(judged: JudgedText, badness: np.ndarray, risk: np.ndarray | None) -> Hints:
    risks = {"general": judged.word_scores[EDIT_RISK]}
    words = judged.word_scores | judged.word_alignment
    if risk is not None:
        risks["linear"] = words["linear/risk"] = risk
    return Hints(words, risks, judged.scores | judged.alignment | {"regression": badness})
