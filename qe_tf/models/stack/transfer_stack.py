"""Scores with a transferable model, which format 1 could hold. None is trained now.

One tagger reads the encoder's states, and another only how similar the two sides' words are.
"""

import dataclasses
from collections.abc import Iterable

import numpy as np

from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.core.state import Fitted
from qe_tf.models.stack import columns
from qe_tf.models.stack.blend import Blend
from qe_tf.models.stack.encoded_text import EncodedText, encoded_blocks
from qe_tf.models.stack.neural_tagger import NeuralTagger, Tagging
from qe_tf.text.bitext import Bitext
from qe_tf.text.corpus import Corpus

_SCORE = "network/score"


@dataclasses.dataclass(frozen=True, eq=False)
class TransferStack(Fitted):
    """Two neural taggers, averaged.

    Attributes:
        on_states: Reads the encoder's states.
        on_similarities: Reads only the similarities between the two sides' words.
        tags_words: Whether post-edits were learned from.
        blend: Puts the taggers' mean score on the labels' scale.
    """

    on_states: NeuralTagger
    on_similarities: NeuralTagger
    tags_words: bool
    blend: Blend

    def predict(self, segments: Segments, states: Iterable[np.ndarray]) -> Prediction:
        """Scores rows. `states` has each row's [words, width]."""
        text = Bitext.of(segments)
        blocks = encoded_blocks(text, states)
        risk, score = Tagging.concatenate([self._tagging(encoded) for _, encoded in blocks])
        prediction = self.blend.predict({_SCORE: score})
        return prediction.replace(word_risk=text.mt.split(risk) if self.tags_words else None)

    def check_columns(self) -> None:
        """Raises DataError unless today's code computes every column that the parts read."""
        columns.require(self.blend.column_names, [_SCORE])

    def _tagging(self, encoded: EncodedText) -> Tagging:
        blank = _blank_column(encoded.text.mt)
        first = self.on_states.predict(encoded, blank)
        return Tagging.mean([first, self.on_similarities.predict(encoded.without_states(), blank)])


def _blank_column(mt: Corpus) -> np.ndarray:
    """Stands in for the words' columns, which these taggers do without."""
    return np.zeros((len(mt.row), 1), np.float32)
