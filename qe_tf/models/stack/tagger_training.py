"""Trains one of the neural tagger's networks, in TensorFlow, reading a batch at a time."""

import dataclasses
from typing import NamedTuple

import numpy as np

from qe_tf.core.backend import tf
from qe_tf.models import training_loop
from qe_tf.models.networks import dense
from qe_tf.models.stack.encoded_text import EncodedText
from qe_tf.models.stack.tagger_network import (
    Batch,
    InputScales,
    TaggerNetwork,
)
from qe_tf.models.word_networks import Tensor, in_graph, tensorflow_operations


@dataclasses.dataclass(frozen=True, kw_only=True)
class Recipe:
    """How a network is trained. The defaults were chosen on dev sets.

    Attributes:
        epochs: Passes over the rows.
        learning_rate: Adam's step size, at its peak.
        batch_size: Rows in each step.
        dropout: The share of each layer's inputs to drop.
        segment_weight: Of the scores' squared error, beside the words' cross-entropy.
    """

    epochs: int = 4
    learning_rate: float = 2e-3
    batch_size: int = 32
    dropout: float = 0.2
    segment_weight: float = 0.2


@dataclasses.dataclass(frozen=True)
class Examples:
    """What the networks learn from.

    Attributes:
        encoded: The training rows.
        words: What else is known of each translated word, [words, columns].
        edited: How much each was changed, or NaN if that is not known, [words]; None if none is.
        labels: The rows' labels, [rows].
    """

    encoded: EncodedText
    words: np.ndarray
    edited: np.ndarray | None
    labels: np.ndarray


class _Targets(NamedTuple):
    """Each word's edit and its weight in the loss [words], and each standardised label [rows]."""

    edited: Tensor
    weight: Tensor
    score: Tensor


def train_network(
    examples: Examples, rows: np.ndarray, scales: InputScales, recipe: Recipe, seed: int
) -> TaggerNetwork:
    """A network that learned from the examples at the positions `rows`."""
    text, labels = examples.encoded.text, examples.labels
    rng = np.random.default_rng(seed)
    initial = TaggerNetwork.initial(len(scales.state_centre), examples.words.shape[1], rng)
    variables = {name: tf.Variable(value) for name, value in initial.state().items()}
    network = TaggerNetwork.from_state(variables)
    most_words = np.maximum(text.src.lengths, text.mt.lengths)
    # Twice, since a batch that spans two passes over a small set may hold a row twice.
    batch_words = 2 * int(np.sort(most_words)[-recipe.batch_size :].sum())
    widest = max(initial.src_projection.kernel.shape)
    dropout = dense.Dropout(recipe.dropout, batch_words * widest, rng)
    scores = ((labels - labels.mean()) / (labels.std() or 1)).astype(np.float32)
    edited = examples.edited
    if edited is None:
        edited = np.full(len(text.mt.row), np.nan, np.float32)

    def read(positions: np.ndarray) -> tuple[Batch, _Targets]:
        own = rows[positions]
        own_edits = edited[text.mt.tokens_of(own)]
        known = ~np.isnan(own_edits)
        weights = (known / (known.sum() + 1)).astype(np.float32)
        batch = Batch.of(examples.encoded, examples.words, own)
        return batch, _Targets(np.nan_to_num(own_edits), weights, scores[own])

    def loss(positions: Tensor, step_seed: Tensor) -> Tensor:
        batch, targets = in_graph(read, positions)
        ops = tensorflow_operations(lambda values, place: dropout(values, step_seed, place))
        log_odds, score = network.forward(scales(batch, ops), ops)
        word_losses = tf.nn.sigmoid_cross_entropy_with_logits(targets.edited, log_odds)
        squared_error = tf.reduce_mean(tf.square(score - targets.score))
        return tf.reduce_sum(targets.weight * word_losses) + recipe.segment_weight * squared_error

    schedule = training_loop.Schedule(
        epochs=recipe.epochs,
        learning_rate=recipe.learning_rate,
        batch_size=recipe.batch_size,
        anneal=True,
        seed=seed,
    )
    training_loop.minimise(loss, list(variables.values()), len(rows), schedule)
    return TaggerNetwork.from_state({name: value.numpy() for name, value in variables.items()})
