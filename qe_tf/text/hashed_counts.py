"""Numbers by hashed key, for millions of look-ups at a time."""

import dataclasses

import numpy as np

from qe_tf.core import threads
from qe_tf.core.state import Fitted

# For this many keys, one binary search costs less than further rounds of stepping.
_FEW = 100


@dataclasses.dataclass(frozen=True, eq=False)
class HashedCounts(Fitted):
    """A table of numbers by hashed key.

    Attributes:
        keys: Sorted, evenly spread 64-bit hashes, [entries].
        values: Their numbers in float32, [entries, columns].
    """

    keys: np.ndarray
    values: np.ndarray

    @classmethod
    def count(cls, keys: np.ndarray, *weights: np.ndarray) -> "HashedCounts":
        """For each key, how often it occurs and then the sum of each weight."""
        distinct, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        sums = [np.bincount(which, weight, len(distinct)) for weight in weights]
        return cls(distinct, np.column_stack([counts, *sums]).astype(np.float32))

    @threads.once
    def _index(self) -> tuple[np.uint64, np.ndarray, np.ndarray, np.ndarray]:
        # A key's leading bits say nearly where it stands, which beats a binary search fourfold.
        bits = max(len(self.keys), 1).bit_length() + 1
        shift = np.uint64(64 - bits)
        sizes = np.bincount((self.keys >> shift).astype(np.int64), minlength=1 << bits)
        keys = np.append(self.keys, np.uint64(2**64 - 1))
        values = np.vstack([self.values, np.zeros(self.values.shape[1], np.float32)])
        return shift, (np.cumsum(sizes) - sizes).astype(np.int32), keys, values

    def __getitem__(self, wanted: np.ndarray) -> np.ndarray:
        """Each wanted key's values, [keys, columns]; zeros for an unknown key."""
        shift, first, keys, values = self._index
        place = first.take((wanted >> shift).view(np.int64))
        found = keys.take(place)
        (behind,) = (found < wanted).nonzero()
        while len(behind) > _FEW:
            place[behind] += 1
            found[behind] = keys.take(place[behind])
            behind = behind[found[behind] < wanted[behind]]
        place[behind] = keys.searchsorted(wanted[behind])
        return values.take(np.where(keys.take(place) == wanted, place, len(keys) - 1), axis=0)
