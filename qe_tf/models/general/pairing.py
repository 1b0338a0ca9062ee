"""Pairs each word with the most similar words opposite, and measures how well they match."""

import functools
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from qe_tf.models.general.states import WORD_LAYERS
from qe_tf.text import tokens

PARTNERS = 2
COLUMNS = (
    *(f"best_cosine_{layer}" for layer in WORD_LAYERS),
    *(f"best_cosine_{layer}_above_usual" for layer in WORD_LAYERS),
    *("mean_cosine", "margin", "shortfall", "is_mutual", "coverage", "jump_size"),
    *("is_copied", "is_word", "is_number", "is_capitalised", "length", "is_translation"),
)
# A cosine higher by this much gets e times the weight.
_TEMPERATURE = 0.05
# These bring the columns near zero mean and unit spread. The shipped weights depend on them.
_TYPICAL_COSINE, _COSINE_SCALE = 0.6, 5
_MAX_JUMP, _MAX_LETTERS = 4, 12


class Pairing(NamedTuple):
    """A segment's source words and then its translated words.

    Attributes:
        partners: The positions of the most similar words opposite, [words, PARTNERS].
        weights: Their shares, which sum to 1, [words, PARTNERS].
        columns: What is measured of each word, [words, COLUMNS].
    """

    partners: np.ndarray
    weights: np.ndarray
    columns: np.ndarray

    @classmethod
    def of(cls, src: str, mt: str, src_states: np.ndarray, mt_states: np.ndarray) -> Self:
        """Pairs two texts that each have a word, given their states from a `StateReader`."""
        src_words, mt_words = tokens.tokenise(src), tokens.tokenise(mt)
        by_layer = cosines(src_states, mt_states)
        src_partners, src_weights, src_match = _matches(by_layer)
        mt_partners, mt_weights, mt_match = _matches(by_layer.swapaxes(1, 2))
        columns = np.block(
            [
                [src_match, _spelling(src_words, mt_words), np.zeros((len(src_words), 1))],
                [mt_match, _spelling(mt_words, src_words), np.ones((len(mt_words), 1))],
            ]
        )
        return cls(
            np.vstack([src_partners + len(src_words), mt_partners], dtype=np.int32),
            np.vstack([src_weights, mt_weights], dtype=np.float16),
            columns.astype(np.float16),
        )


def cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between two texts' words, from their states: [layers, first's words, second's words]."""

    def directions(states: np.ndarray) -> np.ndarray:
        words = states[1:].astype(np.float32).reshape(len(states) - 1, len(WORD_LAYERS), -1)
        lengths = np.sqrt(np.einsum("wld,wld->wl", words, words))
        return (words / lengths[:, :, None]).swapaxes(0, 1)

    return directions(first) @ directions(second).swapaxes(1, 2)


def _matches(by_layer: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One side's partners, their weights, and its columns up to `jump_size`."""
    similarity = by_layer.mean(axis=0)
    own, other = np.arange(len(similarity)), similarity.shape[1]
    partners = np.argsort(-similarity, axis=1)[:, np.minimum(range(PARTNERS), other - 1)]
    top, first = similarity[own[:, None], partners], partners[:, 0]
    weights = np.exp((top - top[:, :1]) / _TEMPERATURE)
    best_opposite, best = similarity.max(axis=0), by_layer.max(axis=2).T
    # How the words opposite share themselves out: a word that none of them needs gets nothing.
    attention = np.exp((similarity - best_opposite) / _TEMPERATURE)
    coverage = (attention / attention.sum(axis=0)).sum(axis=1)
    shortfall = best_opposite[first] - top[:, 0]
    columns = np.column_stack(
        [
            _COSINE_SCALE * (best - _TYPICAL_COSINE),
            _COSINE_SCALE * (best - best.mean(axis=0)),
            _COSINE_SCALE * similarity.mean(axis=1) - 1,
            _COSINE_SCALE * (top[:, 0] - top[:, 1]),
            _COSINE_SCALE * shortfall,
            shortfall == 0,
            np.log(coverage + 0.1),
            np.minimum(np.abs(np.diff(first, prepend=-1) - 1), _MAX_JUMP) / _MAX_JUMP,
        ]
    )
    return partners, weights / weights.sum(axis=1, keepdims=True), columns


def _spelling(words: Sequence[str], opposite: Sequence[str]) -> np.ndarray:
    """The columns from `is_copied` to `length`."""
    copies = {word.lower() for word in opposite}
    return np.array([(word.lower() in copies, *_shape(word)) for word in words])


@functools.lru_cache(maxsize=50_000)
def _shape(word: str) -> tuple[float, ...]:
    first = word[0]
    length = min(len(word), _MAX_LETTERS) / _MAX_LETTERS
    return first.isalpha(), first.isdigit(), first.isupper(), length
