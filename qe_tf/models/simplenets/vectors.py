"""Word vectors: trained with gensim, or read from a word2vec or fastText text file."""

import collections
import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from qe_tf.core.errors import DataError, import_extra
from qe_tf.core.state import Fitted

# Not a possible token, since it holds a space.
UNKNOWN = "<unknown word>"
# A file's vectors are kept for the training words, and for this many of its first words.
_KEPT_FROM_FILE = 100_000
_CBOW_EPOCHS = 15
_SKIP_GRAM_EPOCHS = 5  # Each makes several updates for a word, where CBOW makes one.


@dataclasses.dataclass(frozen=True, eq=False)
class WordVectors(Fitted):
    """A vocabulary and its vectors.

    Attributes:
        words: The words, `UNKNOWN` among them, numbered from 1.
        vectors: [1 + words, dimensions] in float16. Row 0 is the padding, and is zero.
    """

    words: tuple[str, ...]
    vectors: np.ndarray
    _numbers: dict[str, int] = dataclasses.field(init=False, repr=False)

    def __post_init__(self) -> None:
        numbers = {word: number for number, word in enumerate(self.words, 1)}
        object.__setattr__(self, "_numbers", numbers)

    @classmethod
    def standardised(cls, words: Sequence[str], vectors: np.ndarray) -> Self:
        """Centres vectors [words, dimensions], and gives each a length at which values are ±½."""
        # Vectors from a small corpus share one large component, and rare words' are tiny.
        centred = vectors - vectors.mean(axis=0)
        lengths = np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6
        scaled = (centred / lengths * np.sqrt(vectors.shape[1]) / 2).astype(np.float32)
        return cls(tuple(words), np.pad(scaled, [(1, 0), (0, 0)]).astype(np.float16))

    @classmethod
    def with_unknown(cls, words: Sequence[str], vectors: np.ndarray) -> Self:
        """The same, for vectors that lack one for `UNKNOWN`, which gets their mean."""
        return cls.standardised([*words, UNKNOWN], np.vstack([vectors, vectors.mean(axis=0)]))

    def number(self, word: str) -> int:
        """The row of the word's vector; failing that, of its lower case or of `UNKNOWN`."""
        return self._numbers.get(word) or self._numbers.get(word.lower()) or self._numbers[UNKNOWN]


def train(
    sentences: Sequence[list[str]], dimensions: int, skip_gram: bool, seed: int
) -> WordVectors:
    """word2vec's vectors for tokenised sentences.

    Words seen once share the vector of `UNKNOWN`, which so learns what new words are like.
    """
    gensim = import_extra("gensim", "vectors")
    counts = collections.Counter(word for sentence in sentences for word in sentence)
    text = [[word if counts[word] > 1 else UNKNOWN for word in sentence] for sentence in sentences]
    trained = gensim.models.Word2Vec(
        [*text, [UNKNOWN]],
        vector_size=dimensions,
        sg=skip_gram,
        min_count=1,
        epochs=_SKIP_GRAM_EPOCHS if skip_gram else _CBOW_EPOCHS,
        seed=seed,
        workers=1,  # More would make the result depend on their timing.
    ).wv
    return WordVectors.standardised(trained.index_to_key, trained.vectors)


def read(path: Path, sentences: Sequence[list[str]]) -> WordVectors:
    """A file's vectors for its first words and the sentences'."""
    needed = {form for sentence in sentences for word in sentence for form in (word, word.lower())}
    vectors: dict[str, np.ndarray] = {}
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as file:
        for number, line in enumerate(file, 1):
            word, _, numbers = line.rstrip().replace("\t", " ").partition(" ")
            is_header = number == 1 and word.isdigit() and numbers.isdigit()
            if is_header or not line.strip() or (number > _KEPT_FROM_FILE and word not in needed):
                continue
            try:
                vector = np.array(numbers.split(), np.float32)
            except ValueError:
                vector = np.zeros(0, np.float32)
            width = width or len(vector)
            if not width or len(vector) != width or not np.isfinite(vector).all():
                raise DataError(
                    f"{path}, line {number}: expected a word and {width or 'its'} numbers, "
                    "as in word2vec's or fastText's text format"
                )
            vectors.setdefault(word, vector)
    if not needed & vectors.keys():
        raise DataError(f"{path} has a vector for none of the training words")
    return WordVectors.with_unknown(list(vectors), np.array(list(vectors.values())))
