"""The ready-made model's network: one forward pass, in NumPy to predict and TensorFlow to train.

It reads each word beside its partners on the other side, treating both sides alike.
"""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from qe_tf.core.state import Fitted
from qe_tf.models.general import pairing
from qe_tf.models.general.pairing import Pairing
from qe_tf.models.word_networks import NUMPY, Layer, Operations, Tensor

_WIDTH, _SENTENCE_WIDTH = 192, 32
# How far to each side the first and the second convolution look.
_DILATIONS = (1, 2)
# These bring inputs and outputs near zero mean and unit spread. The shipped weights depend on them.
_TYPICAL_LOG_LENGTH, _TYPICAL_ERROR_LOG_ODDS = 3, -4.0
_TYPICAL_RISK, _RISK_TO_SCORE = 0.25, 4
_TYPICAL_SCORE_LOG_ODDS = -0.7  # A translation as good as MLQE-PE's then scores about their HTER.
_MAX_LOG_ODDS = 30  # Keeps sums of odds finite in single precision.


class Batch(NamedTuple):
    """Segments, each with its source words and then its translated words, end to end.

    Attributes:
        states: [words, width].
        partners: The positions of each word's partners, [PARTNERS, words].
        weights: Their shares, [PARTNERS, words, 1].
        columns: What is measured of each word, [words, COLUMNS].
        neighbours: For each dilation, the positions of the words before and after each, or one past
            the end where its side has none, [dilations, 2, words].
        side: Which side each word is in, counting both of every segment, [words].
        lengths: Each side's words, [2 * rows, 1].
        sentences: Each side's own state, [2 * rows, width].
    """

    states: Tensor
    partners: Tensor
    weights: Tensor
    columns: Tensor
    neighbours: Tensor
    side: Tensor
    lengths: Tensor
    sentences: Tensor

    @classmethod
    def of(cls, states: np.ndarray, lengths: np.ndarray, pairings: Sequence[Pairing]) -> Self:
        """The batch of some segments.

        Args:
            states: Those of each source and then its translation, from a `StateReader`, end to end.
            lengths: The words in each of those texts, [2 * rows].
            pairings: One for each segment.
        """
        side = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        starts, position = np.cumsum(lengths) - lengths, np.arange(len(side))
        partners, weights, columns = map(np.concatenate, zip(*pairings, strict=True))

        def neighbour(offset: int) -> np.ndarray:
            place = position - starts[side] + offset
            return np.where((place >= 0) & (place < lengths[side]), position + offset, len(side))

        return cls(
            states[position + side + 1],
            partners.T + starts[side - side % 2],
            weights.T[:, :, None],
            columns,
            np.array([[neighbour(-reach), neighbour(reach)] for reach in _DILATIONS]),
            side,
            lengths[:, None].astype(np.float32),
            states[starts + np.arange(len(lengths))],
        )


class Outputs(NamedTuple):
    """What the network says of a batch.

    Attributes:
        edit_log_odds: That each word is edited, which means nothing for a source word, [words].
        error_log_odds: That each word is part of an error of meaning, [words].
        gap_log_odds: That something of meaning was cut out just after each word, [words].
        hter: Each segment's, standardised, [rows].
        assessment: Its direct assessment, as a z-score, [rows].
        meaning_log_odds: That it has an error of meaning, [rows].
        cosine: Between its two sides' own states, [rows].
    """

    edit_log_odds: Tensor
    error_log_odds: Tensor
    gap_log_odds: Tensor
    hter: Tensor
    assessment: Tensor
    meaning_log_odds: Tensor
    cosine: Tensor

    @property
    def ranking(self) -> np.ndarray:
        """The segments' scores, from 0 to 1, [rows]."""
        return expit(self.hter + _TYPICAL_SCORE_LOG_ODDS)


@dataclasses.dataclass(frozen=True, eq=False)
class Network(Fitted):
    """Tags the words of both sides, and scores the segment.

    Attributes:
        projection: Narrows the words' states.
        comparison: Reads a word beside its partners, with its columns.
        convolutions: Read a word beside its neighbours, one for each dilation.
        exchange: Reads a word beside what was found of its partners, and of its whole side.
        word_output: Gives its three log-odds.
        sentence_projection: Narrows the sides' own states.
        segment_hidden: Reads the summary of both sides.
        segment_output: Gives what the words do not explain of the three scores.
    """

    projection: Layer
    comparison: Layer
    convolutions: tuple[Layer, ...]
    exchange: Layer
    word_output: Layer
    sentence_projection: Layer
    segment_hidden: Layer
    segment_output: Layer

    @classmethod
    def initial(cls, state_width: int, rng: np.random.Generator) -> Self:
        """An untrained network."""

        def layer(inputs: int, outputs: int = _WIDTH) -> Layer:
            return Layer.initial(inputs, outputs, rng)

        return cls(
            projection=layer(state_width),
            comparison=layer(3 * _WIDTH + len(pairing.COLUMNS)),
            convolutions=tuple(layer(3 * _WIDTH) for _ in _DILATIONS),
            exchange=layer(3 * _WIDTH),
            word_output=layer(_WIDTH, 3),
            sentence_projection=layer(state_width, _SENTENCE_WIDTH),
            segment_hidden=layer(2 * (_WIDTH + _SENTENCE_WIDTH) + 5),
            segment_output=layer(_WIDTH, 3),
        )

    def forward(self, batch: Batch, ops: Operations = NUMPY) -> Outputs:
        """The outputs for a batch in which every side has a word."""
        weights, columns = ops.to_float32(batch.weights), ops.to_float32(batch.columns)

        def partners(values: Tensor) -> Tensor:
            shares = range(pairing.PARTNERS)
            return sum(weights[n] * ops.take(values, batch.partners[n]) for n in shares)

        def side_sums(values: Tensor) -> Tensor:
            return ops.sum_runs(values, batch.side)

        own = self.projection(ops.dropout(ops.to_float32(batch.states), 0))
        opposite = partners(own)
        compared = ops.join([own, abs(own - opposite), ops.tanh(own * opposite), columns])
        words = ops.dropout(ops.relu(self.comparison(compared)), 1)
        for index, convolution in enumerate(self.convolutions):
            before, after = (ops.take(words, batch.neighbours[index, end]) for end in (0, 1))
            found = ops.relu(convolution(ops.join([words, before, after])))
            words = words + ops.dropout(found, 2 + index)
        context = ops.take(side_sums(words) / batch.lengths, batch.side)
        words = words + ops.relu(self.exchange(ops.join([words, partners(words), context])))

        log_odds = self.word_output(words)
        edit, faults = log_odds[:, :1], log_odds[:, 1:] + _TYPICAL_ERROR_LOG_ODDS
        mean_risk = (side_sums(ops.sigmoid(edit)) / batch.lengths)[1::2]
        sentences = ops.to_float32(batch.sentences)
        sides = ops.join(
            [
                side_sums(words) / batch.lengths,
                ops.tanh(self.sentence_projection(ops.dropout(sentences, 4))),
                ops.log(batch.lengths) - _TYPICAL_LOG_LENGTH,
            ]
        )
        agreement = _agreement(sentences, ops)
        summary = ops.join([sides[::2], sides[1::2], mean_risk, agreement])
        rest = self.segment_output(ops.relu(self.segment_hidden(ops.dropout(summary, 5))))

        def odds(values: Tensor) -> Tensor:
            return ops.exp(ops.clip(values, -_MAX_LOG_ODDS, _MAX_LOG_ODDS))

        # One wrong word is enough, so the words' odds add up, with those of the segment as a whole.
        by_side = side_sums(ops.row_sums(odds(faults)))
        total = by_side[::2] + by_side[1::2] + odds(rest[:, 2:] + _TYPICAL_ERROR_LOG_ODDS)
        hter = _RISK_TO_SCORE * (mean_risk[:, 0] - _TYPICAL_RISK) + rest[:, 0]
        by_word = edit[:, 0], faults[:, 0], faults[:, 1]
        return Outputs(*by_word, hter, rest[:, 1], ops.log(total)[:, 0], agreement[:, 0])


def _agreement(sentences: Tensor, ops: Operations) -> Tensor:
    """The cosine of each segment's two states, and the log of one minus it, [rows, 2]."""
    src, mt = sentences[::2], sentences[1::2]
    cosine = ops.row_sums(src * mt) / (ops.row_sums(src * src) * ops.row_sums(mt * mt)) ** 0.5
    return ops.join([cosine, ops.log(1.01 - cosine)])
