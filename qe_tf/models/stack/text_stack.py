"""The stack for text in the languages and the domain that it learned from.

1. `TextFeatures` describes each translated word and each segment.
2. `TreeTagger`, and with an encoder `NeuralTagger`, turn the words' columns into risks.
3. `Blend` turns the segments' columns, summaries of the risks and any features into the score.

Every training row is described by parts that never saw it, so that each level learns how far to
trust the one below on new text.
"""

import dataclasses
from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.core.state import Fitted
from qe_tf.data import splits
from qe_tf.models.stack import columns, text_features
from qe_tf.models.stack.blend import Blend
from qe_tf.models.stack.columns import Columns
from qe_tf.models.stack.encoded_text import EncodedText, encoded_blocks
from qe_tf.models.stack.neural_tagger import NeuralTagger, Tagging
from qe_tf.models.stack.risk_calibration import RiskCalibration
from qe_tf.models.stack.tagger_training import Examples, Recipe
from qe_tf.models.stack.text_features import TextFeatures, TrainingText
from qe_tf.models.stack.tree_tagger import TreeTagger
from qe_tf.text import word_tags
from qe_tf.text.bitext import Bitext
from qe_tf.text.corpus import Corpus

_HIGH_RISK, _LOW_RISK = 0.5, 0.1
# One word's risk counts for no more than this toward its segment's chance of going unedited.
_MAX_RISK = 0.95


class Hints(NamedTuple):
    """What other models say of some rows. For training rows, they never saw the row's fold.

    Attributes:
        words: Columns for each translated word.
        risks: By the tagger's name, each translated word's risk of being edited.
        segments: Columns for each segment.
    """

    words: Columns
    risks: Columns
    segments: Columns


_NO_HINTS = Hints({}, {}, {})


@dataclasses.dataclass(frozen=True, eq=False)
class TextStack(Fitted):
    """The three levels, fitted.

    Attributes:
        features: The first level.
        word_names: The words' columns that the taggers read, in order.
        tree_tagger: None unless post-edits were learned from.
        neural_tagger: None without an encoder.
        risk_calibration: None without post-edits, and in a model from format 1.
        blend: Scores text alone.
        blend_with_features: Scores text with the user's features, if training had them.
    """

    features: TextFeatures
    word_names: tuple[str, ...]
    tree_tagger: TreeTagger | None
    neural_tagger: NeuralTagger | None
    risk_calibration: RiskCalibration | None
    blend: Blend
    blend_with_features: Blend | None

    @classmethod
    def fit(
        cls,
        train: Segments,
        encoded: EncodedText | None,
        fold: np.ndarray,
        seed: int,
        hints: Hints = _NO_HINTS,
    ) -> Self:
        """Learns from labelled rows, their encoded text if any, and their folds [rows]."""
        text = Bitext.of(train)
        pe = word_tags.post_edits(train)
        edited = None if pe is None else word_tags.word_edits(text.mt, pe)
        features, (word_names, words, segments) = text_features.cross_fit(
            TrainingText.of(text, pe, train.gold, edited), fold
        )
        if hints.words:
            word_names += tuple(hints.words)
            words = np.hstack([words, columns.matrix(hints.words, tuple(hints.words), np.float32)])
        segments |= _hinted_columns(text.mt, hints)
        risks = dict(hints.risks)
        tree_tagger = neural_tagger = calibration = blend_with_features = None
        if edited is not None:
            half = splits.training_folds(train, 2, seed)[text.mt.row]
            tree_tagger = TreeTagger.fit(words, edited, half, seed)
            risks["trees"] = tree_tagger.out_of_fold(words, half)
            segments |= _risk_columns("trees", text.mt, risks["trees"])
        if encoded is not None:
            examples = Examples(encoded, words, edited, train.gold)
            neural_tagger = NeuralTagger.fit(examples, fold, Recipe(), seed)
            tagging = neural_tagger.out_of_fold(examples, fold)
            risks["network"] = tagging.risk
            segments |= _network_columns(encoded, tagging)
        if pe is not None:
            calibration = RiskCalibration.fit(risks, word_tags.bad_words(text.mt, pe))
        blend = Blend.fit(segments, train.gold, fold, seed)
        if train.features is not None:
            segments |= columns.of_features(train.features)
            blend_with_features = Blend.fit(segments, train.gold, fold, seed)
        return cls(
            features,
            word_names,
            tree_tagger,
            neural_tagger,
            calibration,
            blend,
            blend_with_features,
        )

    def predict(
        self, segments: Segments, states: Iterable[np.ndarray], hints: Hints = _NO_HINTS
    ) -> Prediction:
        """Scores rows. `states` has each row's [words, width], and is read only with an encoder."""
        text = Bitext.of(segments)
        found, risks = self._columns(text, states, hints)
        if self.blend_with_features is None or segments.features is None:
            prediction = self.blend.predict(found)
        else:
            found |= columns.of_features(segments.features)
            prediction = self.blend_with_features.predict(found)
        if self.tree_tagger is None:
            return prediction
        if self.risk_calibration is None:
            chances = np.clip(risks.get("network", risks["trees"]), 0, 1)
        else:
            chances = self.risk_calibration.chances(risks)
        return prediction.replace(word_risk=text.mt.split(chances))

    def check_columns(self) -> None:
        """Raises DataError unless today's code computes every column that the parts read."""
        blank = Bitext.of(Segments([""], [""]))
        width = len(self.neural_tagger.scales.state_centre) if self.neural_tagger else 0
        found, _ = self._columns(blank, [np.zeros((0, width), np.float16)], _NO_HINTS)
        columns.require(self.blend.column_names, found)

    def _columns(
        self, text: Bitext, states: Iterable[np.ndarray], hints: Hints
    ) -> tuple[Columns, Columns]:
        """The segments' columns, and each tagger's risks for the words."""
        word_columns, segments = self.features.columns(text)
        words = columns.matrix(word_columns | hints.words, self.word_names, np.float32)
        segments |= _hinted_columns(text.mt, hints)
        risks = dict(hints.risks)
        if self.tree_tagger:
            risks["trees"] = self.tree_tagger.predict(words)
            segments |= _risk_columns("trees", text.mt, risks["trees"])
        if self.neural_tagger:
            by_block, block_risks = [], []
            for rows, encoded in encoded_blocks(text, states):
                tagging = self.neural_tagger.predict(encoded, words[text.mt.tokens_of(rows)])
                by_block.append(_network_columns(encoded, tagging))
                block_risks.append(tagging.risk)
            risks["network"] = np.concatenate(block_risks)
            segments |= columns.concatenate(by_block)
        return segments, risks


def _hinted_columns(mt: Corpus, hints: Hints) -> Columns:
    found = dict(hints.segments)
    for tagger, risk in hints.risks.items():
        found |= _risk_columns(tagger, mt, risk)
    return found


def _network_columns(encoded: EncodedText, tagging: Tagging) -> Columns:
    found = _risk_columns("network", encoded.text.mt, tagging.risk)
    return found | {"network/score": tagging.score} | encoded.columns()


def _risk_columns(tagger: str, mt: Corpus, risk: np.ndarray) -> Columns:
    """Summaries for each segment of one tagger's risks, [words]."""
    return {
        f"{tagger}/mean_risk": mt.mean(risk),
        f"{tagger}/mean_squared_risk": mt.mean(risk**2),
        f"{tagger}/high_risk_share": mt.mean(risk > _HIGH_RISK),
        f"{tagger}/low_risk_share": mt.mean(risk < _LOW_RISK),
        f"{tagger}/mean_log_unedited": mt.mean(np.log1p(-np.clip(risk, 0, _MAX_RISK))),
        f"{tagger}/max_risk": mt.maximum(risk),
        f"{tagger}/negated_min_risk": mt.maximum(-risk),
        f"{tagger}/total_risk": mt.total(risk),
    }
