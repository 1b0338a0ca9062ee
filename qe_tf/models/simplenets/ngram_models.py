"""SimpleNets (Paetzold and Specia 2016): a sentence scores as its n-grams do."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from qe_tf.core.backend import compiled, tf
from qe_tf.core.errors import DataError
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.core.state import Arrays
from qe_tf.data import splits
from qe_tf.models import training_loop
from qe_tf.models.networks import dense
from qe_tf.models.protocol import Model, model
from qe_tf.models.simplenets import lstm, pretrained, vectors
from qe_tf.models.simplenets.network import NgramNetwork, in_blocks
from qe_tf.models.simplenets.ngrams import MERGES, Ngram, NumberedPools, Pools, bundles, ngrams
from qe_tf.models.simplenets.objectives import Grading, Objective, Regression
from qe_tf.models.simplenets.vectors import WordVectors
from qe_tf.settings import setting
from qe_tf.text import tokens

# A tenth of fewer rows chooses the epoch by chance, as it did on QATS 2016's 505.
_MIN_ROWS_TO_HOLD_OUT = 1000


@model
class SimpleNetsSource(Model):
    """Reads the source. The paper states no n-gram length (it shows trigrams) and no schedule."""

    seed: int = 0
    layers: int = setting(3, "LSTM layers.", least=1)
    width: int = setting(200, "Units in each hidden layer.", least=1)
    ngram: int = setting(3, "The longest n-gram, M.", least=1, below=11)
    merge: str = setting("mean", "How n-grams' scores combine.", choices=tuple(MERGES))
    embedding: str = setting(
        "cbow",
        "How word vectors are trained on the text, or the pretrained model that gives them.",
        choices=("cbow", "skipgram", *pretrained.MODELS),
    )
    dimensions: int = setting(300, "Their size.", least=1)
    vectors: str = setting("", "A word2vec or fastText text file to use instead.", path=True)
    bundle: int = setting(32, "Repeats of an n-gram that share a pass.", literal=1, least=1)
    train_rows: int = setting(0, "Most sentences to train on; 0 is all.")
    epochs: int = training_loop.epochs_setting(3)
    learning_rate: float = training_loop.rate_setting(2e-3, literal=1e-3)
    batch_size: int = training_loop.batch_setting(256, literal=512)
    anneal: bool = training_loop.anneal_setting()

    # The texts that it reads.
    sides: ClassVar[tuple[str, ...]] = ("src",)
    _objective_type: ClassVar[type[Objective]] = Regression

    def input_sets(self, inputs: tuple[str, ...]) -> list[tuple[str, ...]]:
        """Its `sides`, which must be among `inputs`."""
        if not set(self.sides) <= set(inputs):
            raise DataError(f"this model reads text: give {' and '.join(self.sides)}")
        return [self.sides]

    def fit(self, train: Segments, dev: Segments | None) -> Self:
        """Gives each n-gram its segment's label.

        `dev`, or else held-out rows, choose the epoch. With too few to hold out, the last is kept.
        """
        train = train.take(splits.sample(len(train), self.train_rows, self.seed))
        if dev is None and len(train) >= _MIN_ROWS_TO_HOLD_OUT:
            held = splits.dev_rows(train, self.seed)
            train, dev = train.take(~held), train.take(held) if held.any() else train
        objective = self._objective_type.fit(train.gold)
        words = self._word_vectors(train)
        self.network_ = NgramNetwork(words, self._train(words, objective, train, dev), objective)
        return self

    def predict(self, segments: Segments) -> Prediction:
        """Merges the values of each segment's n-grams."""
        network = self.network_
        pools = self._numbered(segments, network.words)
        merged = pools.merge(network.values(pools.distinct), self.merge)
        return network.objective.prediction(network.objective.normalised(merged))

    def score_ngrams(self, found: Sequence[Ngram]) -> np.ndarray:
        """The score [n-grams] of each tuple of words; from the union model, its chance of `bad`."""
        pools = NumberedPools.of([found], self.network_.words.number, self.ngram)
        return self.network_.values(pools.distinct)[pools.occurrences, 0]

    def state(self) -> Arrays:
        """All that it learned, as named arrays."""
        return self.network_.state()

    @classmethod
    def from_state(cls, state: Arrays, **settings: Any) -> Self:
        """The fitted model, from its `state()` and its constructor's arguments."""
        fitted = cls(**settings)
        fitted.network_ = NgramNetwork.from_state(state, cls._objective_type)
        return fitted

    def to_keras(self) -> Any:
        """The fitted `tf_keras.Model`, which takes `keras_inputs(segments)`.

        It gives scores [segments, 1] on the labels' scale, or the union model's probabilities of
        bad, ok and good, [segments, 3]. `get_layer("ngrams").layer` is the network for one n-gram.
        """
        return self.network_.to_keras(self.ngram, self.merge)

    def keras_inputs(self, segments: Segments) -> Any:
        """The word numbers of each n-gram, as a `tf.RaggedTensor` [segments, None, ngram]."""
        pools = self._numbered(segments, self.network_.words)
        return tf.RaggedTensor.from_row_lengths(pools.distinct[pools.occurrences], pools.sizes)

    def _word_vectors(self, train: Segments) -> WordVectors:
        sentences = [tokens.words(text) for side in self.sides for text in train.text(side)]
        if self.vectors:
            return vectors.read(Path(self.vectors), sentences)
        if self.embedding in pretrained.MODELS:
            return pretrained.derive(self.embedding, sentences, self.dimensions)
        return vectors.train(sentences, self.dimensions, self.embedding == "skipgram", self.seed)

    def _train(
        self, words: WordVectors, objective: Objective, train: Segments, dev: Segments | None
    ) -> dense.Weights:
        rng, dimensions = np.random.default_rng(self.seed), words.vectors.shape[1]
        initial = lstm.initial_weights(dimensions, self.width, self.layers, objective.outputs, rng)
        variables = [tf.Variable(weight) for weight in initial]
        table = tf.constant(words.vectors, tf.float32)

        def network(ids: Any) -> Any:
            steps = [tf.gather(table, ids[:, step]) for step in range(self.ngram)]
            return lstm.forward(steps, variables, tf, tf.sigmoid)

        pools = self._numbered(train, words)
        occurrence_targets = np.repeat(objective.targets(train.gold), pools.sizes)
        shares = np.repeat(objective.ngram_shares(pools.sizes), pools.sizes)
        bundled, *padded = bundles(pools.occurrences, occurrence_targets, shares, self.bundle)
        ids, targets, weights = (tf.constant(array) for array in (pools.distinct[bundled], *padded))

        def loss(rows: Any, _: Any) -> Any:
            losses = objective.losses(network(tf.gather(ids, rows)), tf.gather(targets, rows))
            return tf.reduce_mean(tf.reduce_sum(losses * tf.gather(weights, rows), axis=1))

        dev_error = None if dev is None else self._dev_error(network, words, objective, dev)
        schedule = training_loop.Schedule.of(self)
        training_loop.minimise(loss, variables, len(bundled), schedule, dev_error)
        return dense.Weights.of(variables)

    def _dev_error(
        self, network: Callable, words: WordVectors, objective: Objective, dev: Segments
    ) -> Callable[[], float]:
        graph = compiled(network, [tf.TensorSpec([None, self.ngram], tf.int32)])
        pools = self._numbered(dev, words)

        def error() -> float:
            values = objective.values(in_blocks(graph, pools.distinct))
            merged = objective.normalised(pools.merge(values, self.merge))
            return objective.dev_error(merged, dev.gold)

        return error

    def _pools(self, segments: Segments) -> Pools:
        return (ngrams(tokens.words(text), self.ngram) for text in segments.text(self.sides[0]))

    def _numbered(self, segments: Segments, words: WordVectors) -> NumberedPools:
        return NumberedPools.of(self._pools(segments), words.number, self.ngram)


@model
class SimpleNetsTarget(SimpleNetsSource):
    """Reads the translation."""

    sides: ClassVar[tuple[str, ...]] = ("mt",)


@model
class SimpleNetsUnion(SimpleNetsSource):
    """The original: bad, ok or good, from the n-grams of a sentence and its simplification."""

    sides: ClassVar[tuple[str, ...]] = ("src", "mt")
    _objective_type: ClassVar[type[Objective]] = Grading

    def _pools(self, segments: Segments) -> Pools:
        """The union of both sides' n-grams, in which each counts once."""
        return (
            list(dict.fromkeys(g for text in pair for g in ngrams(tokens.words(text), self.ngram)))
            for pair in zip(*map(segments.text, self.sides), strict=True)
        )
