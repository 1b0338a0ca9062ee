"""Trains the ready-made model's network on all its tasks at once, reading a batch at a time."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from qe_tf.core.backend import tf
from qe_tf.encoders.states_file import StatesFile
from qe_tf.models import training_loop
from qe_tf.models.general.building.examples import Example
from qe_tf.models.general.network import Batch, Network, Outputs
from qe_tf.models.general.pairing import Pairing
from qe_tf.models.general.states import StateReader
from qe_tf.models.networks import dense
from qe_tf.models.word_networks import Tensor, in_graph, tensorflow_operations

# MLQE-PE's mean HTER and its standard deviation, by which that output is standardised.
HTER_CENTRE, HTER_SPREAD = 0.35, 0.25
_ROWS_AT_A_TIME = 64


@dataclasses.dataclass(frozen=True, kw_only=True)
class Recipe:
    """How the network is trained. The defaults were chosen on the held-out text.

    Attributes:
        epochs: Passes over the examples.
        learning_rate: Adam's step size, at its peak.
        batch_size: Examples in each step.
        dropout: The share of each layer's inputs to drop.
        word_weight: Of each word's cross-entropies for errors and gaps, beside its segment's.
        edit_weight: Of each word's cross-entropy for edits.
        score_weight: Of the squared errors on HTER and on the direct assessment.
        real_weight: Of a real segment's cross-entropy for errors, beside a synthetic one's.
    """

    epochs: int = 4
    learning_rate: float = 1e-3
    batch_size: int = 32
    dropout: float = 0.1
    word_weight: float = 0.25
    edit_weight: float = 0.1
    score_weight: float = 0.7
    real_weight: float = 2.5


class _Targets(NamedTuple):
    """A batch's labels, NaN where they are not known, in the order of `Outputs`.

    Attributes:
        data_set: For each row, its public data set's number from 1, or else 0, [rows].
    """

    edited: Tensor
    wrong: Tensor
    gap: Tensor
    hter: Tensor
    assessment: Tensor
    error: Tensor
    data_set: Tensor


@dataclasses.dataclass(frozen=True)
class EncodedExamples:
    """Examples, ready to be read in batches.

    Attributes:
        examples: With their labels.
        states: Those of each distinct text.
        texts: Where each example's source and translation are among those, [examples, 2].
        pairings: One for each example.
    """

    examples: Sequence[Example]
    states: StatesFile
    texts: np.ndarray
    pairings: Sequence[Pairing]

    @classmethod
    def of(cls, examples: Sequence[Example], reader: StateReader) -> Self:
        """Encodes and pairs the examples, but for any with a blank side."""
        examples = [e for e in examples if e.src.strip() and e.mt.strip()]
        number: dict[str, int] = {}
        texts = np.array(
            [[number.setdefault(t, len(number)) for t in (e.src, e.mt)] for e in examples]
        )
        states = StatesFile(reader.states(list(number)))
        pairings = [
            Pairing.of(example.src, example.mt, states.read([src]), states.read([mt]))
            for example, (src, mt) in zip(examples, texts, strict=True)
        ]
        return cls(examples, states, texts, pairings)

    def batch(self, rows: np.ndarray) -> Batch:
        texts = self.texts[rows].ravel()
        pairings = [self.pairings[row] for row in rows]
        return Batch.of(self.states.read(texts), self.states.lengths[texts] - 1, pairings)

    def outputs(self, network: Network) -> Outputs:
        """What a trained network says of every example."""
        rows = np.arange(len(self.examples))
        blocks = np.split(rows, range(_ROWS_AT_A_TIME, len(rows), _ROWS_AT_A_TIME))
        parts = [network.forward(self.batch(block)) for block in blocks]
        return Outputs(*map(np.concatenate, zip(*parts, strict=True)))


def train_network(encoded: EncodedExamples, recipe: Recipe, seed: int) -> Network:
    """A network that learned from the examples."""
    rng = np.random.default_rng(seed)
    initial = Network.initial(encoded.states.width, rng)
    variables = {name: tf.Variable(value) for name, value in initial.state().items()}
    network = Network.from_state(variables)
    data_sets = sorted({example.kind for example in encoded.examples if example.is_real})
    numbers = {name: number for number, name in enumerate(data_sets, 1)}
    # Each data set's annotators have a level of their own, which says nothing of other text. It is
    # learned here, for edited words, HTER and errors, and then thrown away.
    levels = tf.Variable(tf.zeros((len(data_sets), 3)))
    words = encoded.states.lengths[encoded.texts].sum(axis=1)
    most_words = 2 * int(np.sort(words)[-recipe.batch_size :].sum())
    dropout = dense.Dropout(recipe.dropout, most_words * encoded.states.width, rng)

    def read(rows: np.ndarray) -> tuple[Batch, _Targets]:
        examples = [encoded.examples[row] for row in rows]
        return encoded.batch(rows), _targets(examples, words[rows] - 2, numbers)

    def loss(rows: Tensor, step_seed: Tensor) -> Tensor:
        batch, targets = in_graph(read, rows)
        ops = tensorflow_operations(lambda values, place: dropout(values, step_seed, place))
        outputs = network.forward(batch, ops)
        level = tf.gather(tf.pad(levels, [(1, 0), (0, 0)]), targets.data_set)
        edit_level = tf.gather(level[:, 0], batch.side // 2)
        meaning, is_real = outputs.meaning_log_odds + level[:, 2], targets.data_set > 0
        return (
            _cross_entropy(targets.error[~is_real], meaning[~is_real])
            + recipe.real_weight * _cross_entropy(targets.error[is_real], meaning[is_real])
            + recipe.word_weight * _cross_entropy(targets.wrong, outputs.error_log_odds)
            + recipe.word_weight * _cross_entropy(targets.gap, outputs.gap_log_odds)
            + recipe.edit_weight
            * _cross_entropy(targets.edited, outputs.edit_log_odds + edit_level)
            + recipe.score_weight * _squared_error(targets.hter, outputs.hter + level[:, 1])
            + recipe.score_weight * _squared_error(targets.assessment, outputs.assessment)
        ) / recipe.batch_size

    schedule = training_loop.Schedule(
        epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        batch_size=recipe.batch_size,
        anneal=True,
        seed=seed,
    )
    training_loop.minimise(loss, [*variables.values(), levels], len(words), schedule)
    return Network.from_state({name: value.numpy() for name, value in variables.items()})


def _targets(examples: Sequence[Example], words: np.ndarray, numbers: dict[str, int]) -> _Targets:
    edited, wrong, gap = np.full((3, words.sum()), np.nan, np.float32)
    for example, end in zip(examples, np.cumsum(words), strict=True):
        for known, labels in ((edited, example.edited_words), (wrong, example.wrong_words)):
            if labels is not None:
                known[end - len(labels) : end] = labels
        if example.wrong_words is not None:
            count = len(example.wrong_words)
            gap[end - count : end] = np.arange(count) == example.gap
    hter, assessment, error = np.array([(e.hter, e.assessment, e.error) for e in examples], "f4").T
    data_set = np.array([numbers.get(example.kind, 0) for example in examples])
    return _Targets(
        edited, wrong, gap, (hter - HTER_CENTRE) / HTER_SPREAD, assessment, error, data_set
    )


def _cross_entropy(labels: Tensor, log_odds: Tensor) -> Tensor:
    """The sum over the labels that are known."""
    known = tf.math.is_finite(labels)
    return tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(labels[known], log_odds[known]))


def _squared_error(labels: Tensor, scores: Tensor) -> Tensor:
    """The sum over the labels that are known."""
    known = tf.math.is_finite(labels)
    return tf.reduce_sum(tf.square(labels[known] - scores[known]))
