"""Segments as pools of n-grams: finding, numbering, bundling and merging them."""

import collections
import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import numpy as np

from qe_tf.data import splits

# How the values [n-grams, outputs] of a pool become the segment's.
MERGES: dict[str, Callable] = {"mean": np.mean, "median": np.median, "min": np.min, "max": np.max}
PADDING = 0  # The word number that fills an n-gram up to the longest length.
Ngram = tuple[str, ...]
# The n-grams of each segment.
Pools = Iterable[Sequence[Ngram]]


def ngrams(words: Sequence[str], longest: int) -> list[Ngram]:
    """Every run of 1 to `longest` words, shortest first."""
    shifted = [words[start:] for start in range(longest)]
    return [found for n in range(1, longest + 1) for found in zip(*shifted[:n], strict=False)]


@dataclasses.dataclass(frozen=True, eq=False)
class NumberedPools:
    """Pools of n-grams in which each distinct n-gram is kept once.

    Attributes:
        distinct: The word numbers of the distinct n-grams, padded at the end, [distinct, longest].
        occurrences: The row of `distinct` for each n-gram, pool after pool, [occurrences].
        sizes: The number of occurrences in each pool, [pools]. An empty pool has one, of padding.
    """

    distinct: np.ndarray
    occurrences: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, pools: Pools, number_of: Callable[[str], int], longest: int) -> Self:
        """Numbers the pools' words with `number_of`, and pads their n-grams to `longest`."""
        number = functools.cache(number_of)
        places: dict[Ngram, int] = collections.defaultdict(itertools.count().__next__)
        by_pool = [np.fromiter(map(places.__getitem__, pool or [()]), np.int32) for pool in pools]
        # N-grams that differ only in unknown words become equal here.
        padded = [(*map(number, found), *[PADDING] * (longest - len(found))) for found in places]
        distinct = np.array(list(dict.fromkeys(padded)), np.int32)
        occurrences = splits.numbered(padded)[np.concatenate(by_pool)]
        return cls(distinct, occurrences, np.array([*map(len, by_pool)]))

    def merge(self, values: np.ndarray, how: str) -> np.ndarray:
        """Each pool's values [pools, outputs], from the distinct n-grams' [distinct, outputs]."""
        pools = np.split(values[self.occurrences], np.cumsum(self.sizes)[:-1])
        return np.array([MERGES[how](pool, axis=0) for pool in pools])


def bundles(
    occurrences: np.ndarray, labels: np.ndarray, shares: np.ndarray, size: int
) -> tuple[np.ndarray, ...]:
    """Gathers occurrences of one n-gram, `size` at most, to share a forward pass.

    The cap keeps a very common word from swamping the one batch that holds it.

    Args:
        occurrences: The number of each occurrence's n-gram, [occurrences].
        labels: The label of its segment, [occurrences].
        shares: How much it counts in the loss, in any unit, [occurrences].
        size: The most occurrences in a bundle.

    Returns:
        Each bundle's n-gram [bundles], its labels [bundles, size], and weights [bundles, size]
        that are zero on padding. The mean over bundles of any weighted loss is its mean over
        occurrences, by their shares.
    """
    order = np.argsort(occurrences, kind="stable")
    ranked = occurrences[order]
    slot = (np.arange(len(ranked)) - np.searchsorted(ranked, ranked)) % size
    bundle = np.cumsum(slot == 0) - 1
    padded, weights = np.zeros((2, bundle[-1] + 1, size), np.float32)
    padded[bundle, slot] = labels[order]
    weights[bundle, slot] = len(padded) * shares[order] / shares.sum()
    return ranked[slot == 0], padded, weights
