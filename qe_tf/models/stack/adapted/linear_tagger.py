"""Ridge regression from each translated word's state and alignment to its risk of being edited."""

import dataclasses
from collections.abc import Iterator
from typing import Self

import numpy as np
from scipy import linalg

from qe_tf.core.state import Fitted
from qe_tf.data import splits
from qe_tf.models.stack.adapted.judged_text import JudgedText
from qe_tf.models.stack.adapted.prior import Prior
from qe_tf.models.stack.columns import matrix

# These were chosen on dev sets. A word counts for its segment's length to this power.
_LENGTH_POWER = -0.5
_PENALTY = 25
# Words whose inputs are in memory at a time.
_BLOCK_WORDS = 8192


@dataclasses.dataclass(frozen=True, eq=False)
class LinearTagger(Fitted):
    """Reads a word's state, the ready-made model's risks, and how it and its neighbours align.

    Attributes:
        score_names: The columns that it reads of `JudgedText.word_scores`.
        alignment_names: Those of `JudgedText.word_alignment`.
        prior: Scales the inputs.
        weights: Their weights, [inputs].
        mean_edit: The edit rate of all training words.
    """

    score_names: tuple[str, ...]
    alignment_names: tuple[str, ...]
    prior: Prior
    weights: np.ndarray
    mean_edit: float

    @classmethod
    def cross_fit(
        cls, judged: JudgedText, edited: np.ndarray, fold: np.ndarray, seed: int
    ) -> tuple[Self, np.ndarray]:
        """A tagger fitted on all words, and each word's risk by one that never saw its fold.

        Args:
            judged: The training rows.
            edited: How much each word was changed, or NaN if that is not known, [words].
            fold: Each row's fold, [rows].
            seed: Fixes every random choice.
        """
        mt, names = judged.text.mt, (tuple(judged.word_scores), tuple(judged.word_alignment))
        groups, is_known = _groups(judged, *names), ~np.isnan(edited)
        sample = splits.sample(len(edited), _BLOCK_WORDS, seed)
        prior = Prior.fit([group[sample] for group in groups], [1] * len(groups))
        importance = is_known * mt.lengths[mt.row] ** _LENGTH_POWER
        mean_edit = float(np.average(np.nan_to_num(edited), weights=importance))
        root = np.sqrt(importance / importance[is_known].mean(), dtype=np.float32)
        targets = np.nan_to_num(edited - mean_edit)

        # Each fold's normal equations, with the targets as a last column. They add up.
        words_by_fold = [np.flatnonzero(fold[mt.row] == held) for held in np.unique(fold)]
        products = np.zeros((len(words_by_fold), *[len(prior.centre) + 1] * 2))
        for product, words in zip(products, words_by_fold, strict=True):
            for block, X in _blocks(groups, prior, words):
                weighted = np.column_stack([X, targets[block]]) * root[block, None]
                product += weighted.T @ weighted
        total, risk = products.sum(axis=0), np.zeros(len(edited))
        tagger = cls(*names, prior, _solved(total), mean_edit)
        for product, words in zip(products, words_by_fold, strict=True):
            without = dataclasses.replace(tagger, weights=_solved(total - product))
            risk[words] = without._risks(groups, words)
        return tagger, risk

    def predict(self, judged: JudgedText) -> np.ndarray:
        """New words' risks, from 0 to 1, [words]."""
        groups = _groups(judged, self.score_names, self.alignment_names)
        return self._risks(groups, np.arange(len(judged.word_states)))

    def _risks(self, groups: list[np.ndarray], words: np.ndarray) -> np.ndarray:
        excess = [X @ self.weights for _, X in _blocks(groups, self.prior, words)]
        return np.clip(self.mean_edit + np.concatenate(excess), 0, 1)


def _groups(
    judged: JudgedText, score_names: tuple[str, ...], alignment_names: tuple[str, ...]
) -> list[np.ndarray]:
    scores = matrix(judged.word_scores, score_names, np.float32)
    own = matrix(judged.word_alignment, alignment_names, np.float32)
    neighbours = np.hstack([judged.text.mt.neighbour(own, offset) for offset in (-1, 1)])
    return [judged.word_states, scores, own, neighbours]


def _blocks(
    groups: list[np.ndarray], prior: Prior, words: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Some of the words' positions at a time, with their inputs, [those words, inputs]."""
    for block in np.array_split(words, len(words) // _BLOCK_WORDS + 1):
        yield block, prior([group[block] for group in groups])


def _solved(product: np.ndarray) -> np.ndarray:
    covariance = product[:-1, :-1] + _PENALTY * np.eye(len(product) - 1)
    return linalg.solve(covariance, product[:-1, -1], assume_a="pos")
