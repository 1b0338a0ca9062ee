"""Text as flat arrays of tokens, so that work on it is done by NumPy."""

import functools
import itertools
import zlib
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from qe_tf.text import tokens

_ODD = np.uint64(0x9E3779B97F4A7C15)


def hash_combine(first: np.ndarray, *others: np.ndarray | int) -> np.ndarray:
    """One well-spread 64-bit key for a tuple of keys. Saved models depend on these values."""
    key = first.astype(np.uint64)
    for other in others:
        key *= _ODD
        key ^= key >> np.uint64(29)
        key += np.asarray(other).astype(np.uint64, copy=False)
    key *= _ODD
    return key


def ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each `range(start, start + length)`, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)


def _interned(pieces: Sequence[Sequence[str]]) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct pieces, each piece's index among them, and each row's count of pieces."""
    flat = list(itertools.chain.from_iterable(pieces))
    numbers = {piece: number for number, piece in enumerate(dict.fromkeys(flat))}
    numbered = np.fromiter(map(numbers.__getitem__, flat), np.int64, len(flat))
    return list(numbers), numbered, np.fromiter(map(len, pieces), np.int64, len(pieces))


class Corpus:
    """Rows of tokens.

    Attributes:
        types: The distinct tokens.
        type_of: Each token's index in `types`.
        lengths: The tokens in each row.
        starts: Each row's first token.
        row: Each token's row.
        position: Each token's place in its row.
    """

    def __init__(self, types: list[str], type_of: np.ndarray, lengths: np.ndarray) -> None:
        self.types, self.type_of, self.lengths = types, type_of, lengths
        self.starts = np.cumsum(lengths) - lengths
        self.row = np.repeat(np.arange(len(lengths)), lengths)
        self.position = np.arange(len(type_of)) - self.starts[self.row]
        self._by_type: dict[Callable, np.ndarray] = {}
        self._at_edge: dict[int, np.ndarray] = {}
        self._divisors = np.maximum(lengths, 1.0)

    @classmethod
    def of_words(cls, rows: Sequence[Sequence[str]]) -> "Corpus":
        """The corpus of rows that are already tokenised."""
        return cls(*_interned(rows))

    @classmethod
    def of_text(cls, texts: Sequence[str]) -> "Corpus":
        """As `tokens.tokenise` splits each text, but looking at each distinct word only once."""
        spaced, spaced_of, counts = _interned([text.split() for text in texts])
        parts = cls.of_words(
            [
                [word] if word.isascii() and word.isalnum() else tokens.tokenise(word)
                for word in spaced
            ]
        ).take(spaced_of)
        ends = np.append(0, np.cumsum(parts.lengths))[np.append(0, np.cumsum(counts))]
        return cls(parts.types, parts.type_of, np.diff(ends))

    def __len__(self) -> int:
        return len(self.lengths)

    def tokens_of(self, rows: np.ndarray) -> np.ndarray:
        """The positions of the tokens of the rows at these positions, end to end."""
        return ranges(self.starts[rows], self.lengths[rows])

    def take(self, rows: np.ndarray) -> "Corpus":
        """The rows at these positions. They keep the whole corpus's `types`."""
        taken = Corpus(self.types, self.type_of[self.tokens_of(rows)], self.lengths[rows])
        taken._by_type = self._by_type
        return taken

    def each(self, describe: Callable[[str], Any]) -> np.ndarray:
        """A value for each token, computed once a type, [tokens]."""
        if describe not in self._by_type:
            self._by_type[describe] = np.array([describe(word) for word in self.types] or [0])
        return self._by_type[describe][self.type_of]

    def keys(self, form: Callable[[str], str] = str.lower) -> np.ndarray:
        """A 64-bit hash of each token's `form`, [tokens]."""
        return hash_combine(self.each(_hasher(form)))

    def neighbour(self, values: np.ndarray, offset: int, outside: float = 0) -> np.ndarray:
        """For each token, the value `offset` tokens away in its row, or `outside`, [tokens]."""
        if offset not in self._at_edge:
            place = self.position + offset
            self._at_edge[offset] = np.flatnonzero((place < 0) | (place >= self.lengths[self.row]))
        shifted = np.concatenate([values[offset:], values[:offset]])
        shifted[self._at_edge[offset]] = outside
        return shifted

    def ngrams(self, keys: np.ndarray, order: int) -> list[np.ndarray]:
        """For n from 1 to `order`, the key of the n-gram that ends at each token."""
        grams = [keys]
        for back in range(1, order):
            grams.append(hash_combine(grams[-1], self.neighbour(keys, -back)))
        return grams

    def total(self, values: np.ndarray) -> np.ndarray:
        """The sum of each row's values, [tokens] to [rows]."""
        return np.bincount(self.row, values, len(self))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean of each row's values, or 0 if it is empty, [tokens] to [rows]."""
        return np.bincount(self.row, values, len(self.lengths)) / self._divisors

    def maximum(self, values: np.ndarray) -> np.ndarray:
        """The largest of each row's values, or 0 if it is empty, [tokens] to [rows]."""
        result = np.zeros(len(self), values.dtype)
        filled = self.lengths > 0
        result[filled] = np.maximum.reduceat(values, self.starts[filled])
        return result

    def split(self, values: np.ndarray) -> list[np.ndarray]:
        """The tokens' values, as an array for each row."""
        return np.split(values, self.starts[1:]) if len(self) else []


@functools.cache
def _hasher(form: Callable[[str], str]) -> Callable[[str], int]:
    def hashed(word: str) -> int:
        encoded = form(word).encode(errors="replace")
        return zlib.crc32(encoded) + (zlib.adler32(encoded) % 0x7FFFFFFF << 32) + 1

    return hashed
