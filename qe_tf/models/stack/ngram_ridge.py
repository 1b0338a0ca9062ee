"""Ridge regressions on the hashed word and character n-grams of each side."""

import dataclasses
from typing import Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, lsqr

from qe_tf.core.state import Fitted
from qe_tf.models.stack.columns import Columns
from qe_tf.text.bitext import Bitext
from qe_tf.text.corpus import Corpus, hash_combine

_HASH_BITS = 18
_BUCKETS = 1 << _HASH_BITS
_MAX_WORD_CHARACTERS = 40
_CHARACTER_ORDERS = range(2, 6)
# These four were chosen on dev sets. Counts are divided by the segment's length to that power.
_WORD_ORDER_WEIGHTS = (1, 0.8, 0.5)
_CHARACTER_WEIGHT = 0.3
_LENGTH_POWER = 0.7
_PENALTY = 0.4


@dataclasses.dataclass(frozen=True)
class NgramCounts:
    """Weighted counts of hashed n-grams, [rows, buckets].

    They are `by_row`, or `by_row @ by_type` so that each distinct word is spelled out only once.
    """

    by_row: sparse.csr_array
    by_type: sparse.csr_array | None = None

    @classmethod
    def of_words(cls, corpus: Corpus) -> Self:
        """The counts of word n-grams."""
        order = len(_WORD_ORDER_WEIGHTS)
        keys = np.column_stack(corpus.ngrams(corpus.keys(), order)).ravel()
        weights = np.outer(_token_weights(corpus), _WORD_ORDER_WEIGHTS).ravel()
        return cls(_sparse(_buckets(keys), order * corpus.lengths, weights, _BUCKETS))

    @classmethod
    def of_characters(cls, corpus: Corpus) -> Self:
        """The counts of character n-grams within words."""
        padded = [f" {word[:_MAX_WORD_CHARACTERS]} " for word in corpus.types]
        codes = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
        letters = Corpus([], codes, np.array([len(word) for word in padded], int))
        ngrams = letters.ngrams(hash_combine(codes), _CHARACTER_ORDERS[-1])
        keys = np.column_stack([ngrams[order - 1] for order in _CHARACTER_ORDERS])
        inside = letters.position[:, None] >= np.array(_CHARACTER_ORDERS) - 1
        counts = letters.total(inside.sum(axis=1)).astype(int)
        weights = np.full(counts.sum(), _CHARACTER_WEIGHT)
        return cls(
            _sparse(corpus.type_of, corpus.lengths, _token_weights(corpus), len(padded)),
            _sparse(_buckets(keys[inside]), counts, weights, _BUCKETS),
        )

    def take(self, rows: np.ndarray) -> Self:
        """The counts of the rows at these positions."""
        return dataclasses.replace(self, by_row=self.by_row[rows])

    def matrix(self) -> sparse.csr_array:
        """The counts themselves, [rows, buckets]."""
        return self.by_row if self.by_type is None else self.by_row @ self.by_type

    def dot(self, weights: np.ndarray) -> np.ndarray:
        """The product with weights [buckets], [rows]."""
        return self.by_row @ (weights if self.by_type is None else self.by_type @ weights)

    def transposed_dot(self, values: np.ndarray) -> np.ndarray:
        """The transpose's product with values [rows], [buckets]."""
        sums = self.by_row.T @ values
        return sums if self.by_type is None else self.by_type.T @ sums


def count_ngrams(text: Bitext) -> dict[str, NgramCounts]:
    """What each regression reads, under the name of its column."""
    return {
        "ridge/mt_words": NgramCounts.of_words(text.mt),
        "ridge/mt_characters": NgramCounts.of_characters(text.mt),
        "ridge/src_words": NgramCounts.of_words(text.src),
        "ridge/src_characters": NgramCounts.of_characters(text.src),
    }


@dataclasses.dataclass(frozen=True, eq=False)
class NgramRidges(Fitted):
    """A ridge regression on each of `count_ngrams`'s results.

    Attributes:
        names: Which result each reads.
        weights: Their weights, [names, buckets].
    """

    names: tuple[str, ...]
    weights: np.ndarray

    @classmethod
    def fit(cls, counts: dict[str, NgramCounts], targets: np.ndarray) -> Self:
        """Learns centred targets, [rows]."""
        return cls(tuple(counts), np.array([_ridge(own, targets) for own in counts.values()]))

    def columns(self, text: Bitext) -> Columns:
        """Each regression's prediction for each segment."""
        counts = count_ngrams(text)
        return {
            name: counts[name].dot(weights)
            for name, weights in zip(self.names, self.weights, strict=True)
        }


def _ridge(counts: NgramCounts, targets: np.ndarray) -> np.ndarray:
    """Weights, [buckets]. Common n-grams are scaled down, as by inverse document frequency."""
    rows = len(targets)
    frequency = counts.transposed_dot(np.ones(rows, np.float32))
    scale = (np.log((rows + 1) / (frequency + 1) + 1) / np.log(rows + 2)).astype(np.float32)
    operator = LinearOperator(
        (rows, _BUCKETS),
        matvec=lambda weights: counts.dot(weights * scale),
        rmatvec=lambda values: counts.transposed_dot(values) * scale,
        dtype=np.float32,
    )
    solution, *_ = lsqr(
        operator, targets.astype(np.float32), damp=_PENALTY**0.5, iter_lim=40, atol=1e-3, btol=1e-3
    )
    return (solution * scale).astype(np.float32)


def _buckets(keys: np.ndarray) -> np.ndarray:
    return (keys >> np.uint64(64 - _HASH_BITS)).astype(np.int32)


def _token_weights(corpus: Corpus) -> np.ndarray:
    return corpus.lengths[corpus.row] ** -_LENGTH_POWER


def _sparse(
    indices: np.ndarray, row_sizes: np.ndarray, values: np.ndarray, width: int
) -> sparse.csr_array:
    pointers = np.append(0, np.cumsum(row_sizes))
    return sparse.csr_array((values.astype(np.float32), indices, pointers), (len(row_sizes), width))
