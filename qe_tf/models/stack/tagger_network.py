"""The neural tagger's network: one forward pass, in NumPy to predict and in TensorFlow to train."""

import dataclasses
from typing import NamedTuple, Self

import numpy as np

from qe_tf.core.state import Fitted
from qe_tf.models.stack.encoded_text import SIMILARITIES, EncodedText, Pairing
from qe_tf.models.word_networks import NUMPY, Layer, Operations, Tensor
from qe_tf.text.corpus import Corpus, ranges

WIDTH = 128
# How far to each side the first and the second convolution look.
_DILATIONS = (1, 2)
# These bring inputs and outputs near zero mean and unit spread. Saved networks depend on them.
_SIMILARITY_SCALE = 2
_TYPICAL_LOG_LENGTH = 3
_TYPICAL_RISK, _RISK_TO_SCORE = 0.25, 4
_MAX_DEVIATIONS = 5
# The inputs' scales are measured on about this many words, and this is added to each spread.
_SCALE_WORDS = 20_000
_MIN_DEVIATION = 0.01


class Side(NamedTuple):
    """A batch's source words or its translated words, end to end.

    Attributes:
        states: [words, encoder's width].
        similarity: Of each word to its partner, [words, SIMILARITIES].
        partner: Its position among the other side's words, or one past the end, [words].
        averaging: Multiplies values of words to give each row's mean, [rows, words].
        log_length: Of each row, [rows, 1].
    """

    states: Tensor
    similarity: Tensor
    partner: Tensor
    averaging: Tensor
    log_length: Tensor


class Batch(NamedTuple):
    """The network's input.

    Attributes:
        src: The source words.
        mt: The translated words.
        columns: What else is known of each translated word, [words, columns].
        neighbours: For each dilation, the positions of the translated words before and after each,
            or one past the end where its segment has none, [dilations, 2, words].
    """

    src: Side
    mt: Side
    columns: Tensor
    neighbours: Tensor

    @classmethod
    def of(cls, encoded: EncodedText, words: np.ndarray, rows: np.ndarray) -> Self:
        """The batch of some rows, given all the translated words' columns, [words, columns]."""
        whole = encoded.text
        src, mt = whole.src.take(rows), whole.mt.take(rows)
        states, starts = encoded.read_states(rows), src.starts + mt.starts
        src_states = states[ranges(starts, src.lengths)]
        mt_states = states[ranges(starts + src.lengths, mt.lengths)]
        src_tokens, mt_tokens = whole.src.tokens_of(rows), whole.mt.tokens_of(rows)
        count = len(mt_tokens)
        neighbours = [
            [mt.neighbour(np.arange(count), offset, outside=count) for offset in (-reach, reach)]
            for reach in _DILATIONS
        ]
        return cls(
            _side(src, mt, src_states, encoded.src_pairing, src_tokens),
            _side(mt, src, mt_states, encoded.mt_pairing, mt_tokens),
            words[mt_tokens],
            np.array(neighbours),
        )


def _side(
    own: Corpus, other: Corpus, states: np.ndarray, pairing: Pairing, tokens: np.ndarray
) -> Side:
    position = pairing.partner[tokens]
    averaging = np.zeros((len(own), len(tokens)), np.float32)
    averaging[own.row, np.arange(len(tokens))] = 1 / own.lengths[own.row]
    return Side(
        states,
        _SIMILARITY_SCALE * pairing.similarity[tokens],
        np.where(position < 0, len(other.row), other.starts[own.row] + position),
        averaging,
        np.log1p(own.lengths[:, None]).astype(np.float32) - _TYPICAL_LOG_LENGTH,
    )


@dataclasses.dataclass(frozen=True, eq=False)
class InputScales(Fitted):
    """Standardises a batch.

    Attributes:
        state_centre: The states' mean, [encoder's width].
        state_scale: One over their standard deviation.
        column_centre: The columns' mean, [columns].
        column_scale: One over their standard deviation.
    """

    state_centre: np.ndarray
    state_scale: np.ndarray
    column_centre: np.ndarray
    column_scale: np.ndarray

    @classmethod
    def fit(cls, encoded: EncodedText, words: np.ndarray) -> Self:
        """Measures evenly spaced rows of the training text and its columns [words, columns]."""
        text = encoded.text
        step = (len(text.src.row) + len(text.mt.row)) // _SCALE_WORDS + 1
        states = encoded.read_states(np.arange(0, len(text), step)).astype(np.float32)
        return cls(*_centre_and_scale(states), *_centre_and_scale(words[::step]))

    def __call__(self, batch: Batch, ops: Operations = NUMPY) -> Batch:
        def standardised(side: Side) -> Side:
            states = (ops.to_float32(side.states) - self.state_centre) * self.state_scale
            return side._replace(states=states)

        columns = (batch.columns - self.column_centre) * self.column_scale
        columns = ops.clip(columns, -_MAX_DEVIATIONS, _MAX_DEVIATIONS)
        return Batch(standardised(batch.src), standardised(batch.mt), columns, batch.neighbours)


def _centre_and_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not len(values):
        return np.zeros(values.shape[1], np.float32), np.ones(values.shape[1], np.float32)
    return values.mean(axis=0), 1 / (values.std(axis=0) + _MIN_DEVIATION)


@dataclasses.dataclass(frozen=True, eq=False)
class TaggerNetwork(Fitted):
    """Tags the translated words from both sides' states, and scores the segment.

    Attributes:
        src_projection: Narrows the source words' states.
        mt_projection: Narrows the translated words' states.
        src_comparison: Reads a source word beside its partner.
        mt_comparison: Reads a translated word beside its partner, with its columns.
        convolutions: Read a translated word beside its neighbours, one for each dilation.
        word_output: Gives its log-odds of being edited.
        segment_hidden: Reads both sides' means.
        segment_output: Gives the score.
    """

    src_projection: Layer
    mt_projection: Layer
    src_comparison: Layer
    mt_comparison: Layer
    convolutions: tuple[Layer, ...]
    word_output: Layer
    segment_hidden: Layer
    segment_output: Layer

    @classmethod
    def initial(cls, state_width: int, column_count: int, rng: np.random.Generator) -> Self:
        """An untrained network."""

        def layer(inputs: int, outputs: int = WIDTH) -> Layer:
            return Layer.initial(inputs, outputs, rng)

        compared = 3 * WIDTH + len(SIMILARITIES)
        return cls(
            src_projection=layer(state_width),
            mt_projection=layer(state_width),
            src_comparison=layer(compared),
            mt_comparison=layer(compared + column_count),
            convolutions=tuple(layer(3 * WIDTH) for _ in _DILATIONS),
            word_output=layer(WIDTH, 1),
            segment_hidden=layer(2 * WIDTH + 3),
            segment_output=layer(WIDTH, 1),
        )

    def forward(self, batch: Batch, ops: Operations = NUMPY) -> tuple[Tensor, Tensor]:
        """Each translated word's log-odds of being edited [words], and each score [rows].

        The batch must have been through `InputScales`. Scores are on the standardised scale.
        """

        def compared(side: Side, own: Tensor, other: Tensor) -> list[Tensor]:
            partner = ops.take(other, side.partner)
            return [ops.relu(own), ops.relu(partner), ops.tanh(own * partner), side.similarity]

        src = self.src_projection(ops.dropout(batch.src.states, 0))
        mt = self.mt_projection(ops.dropout(batch.mt.states, 1))
        src_inputs = ops.join(compared(batch.src, src, mt))
        mt_inputs = ops.join([*compared(batch.mt, mt, src), batch.columns])
        src = ops.dropout(ops.relu(self.src_comparison(src_inputs)), 2)
        mt = ops.dropout(ops.relu(self.mt_comparison(mt_inputs)), 3)
        for index, convolution in enumerate(self.convolutions):
            before, after = (ops.take(mt, batch.neighbours[index, side]) for side in (0, 1))
            mt = mt + ops.dropout(ops.relu(convolution(ops.join([mt, before, after]))), 4 + index)

        log_odds = self.word_output(mt)
        mean_risk = batch.mt.averaging @ ops.sigmoid(log_odds)
        means = [batch.src.averaging @ src, batch.mt.averaging @ mt, mean_risk]
        summary = ops.join([*means, batch.src.log_length, batch.mt.log_length])
        residual = self.segment_output(ops.relu(self.segment_hidden(summary)))
        score = _RISK_TO_SCORE * (mean_risk - _TYPICAL_RISK) + residual
        return log_odds[:, 0], score[:, 0]
