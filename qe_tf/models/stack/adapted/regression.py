"""Logistic regression from a segment to its label, starting from the ready-made model's score.

It is the mode of a Gaussian process with a sum of linear kernels, found among the weights. That
takes linear time, and keeps no training segment's states in the model.
"""

import dataclasses
import operator
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from qe_tf.core import threads
from qe_tf.core.state import Fitted
from qe_tf.models.stack import surface
from qe_tf.models.stack.adapted.judged_text import SCORE, JudgedText
from qe_tf.models.stack.adapted.prior import Prior
from qe_tf.models.stack.columns import Columns, matrix
from qe_tf.models.stack.ngram_ridge import NgramRidges, count_ngrams

# These were chosen on dev sets. First, the prior variance of each group of inputs, where the
# noise's is 1. Learning them from the marginal likelihood was no better.
_SCORES_VARIANCE, _COLUMNS_VARIANCE, _NGRAMS_VARIANCE = 0.05, 0.08, 0.06
_STATE_VARIANCES = {"src_state": 0.04, "mt_state": 0.04, "mismatch": 0.12}
# The weights with no labels: on the log-odds of the ready-made model's score, and, for editing
# time, on the logarithm of the length, since time is about proportional to that.
_SCORE_SLOPE, _TIME_SLOPE = 0.7, 1.0
_LOG_LENGTH = "mt_tokens"
# A short segment's label is noisier: a row counts for its words plus two, to this power.
_LENGTH_POWER = 0.5
# Fewer rows than these count for less, so that an unlucky few do little harm to the ranking.
_TRUSTED_ROWS = 100
# Keeps the log-odds of the mean label finite.
_MARGIN = 1e-3
# A short memory keeps each step cheap, and single precision allows no finer tolerance.
_SOLVER = {"maxcor": 5, "ftol": 1e-6}


class _Problem(NamedTuple):
    """The training rows.

    Attributes:
        dense: Their scaled columns and states, [rows, inputs].
        ngrams: Their scaled counts of n-grams, [rows, n-grams that occur].
        offset: The log-odds that the prior expects, less their mean, [rows].
        badness: Their labels, from 0 for the best to 1 for the worst, [rows].
        importance: How much each counts, [rows].
    """

    dense: np.ndarray
    ngrams: sparse.csr_array
    offset: np.ndarray
    badness: np.ndarray
    importance: np.ndarray

    def take(self, rows: np.ndarray) -> "_Problem":
        return _Problem(*(values[rows] for values in self))

    def log_odds(self, weights: np.ndarray) -> np.ndarray:
        """Each row's. `weights` is the intercept, then the dense inputs', then the n-grams'."""
        dense, ngrams = np.split(weights[1:].astype(np.float32), [self.dense.shape[1]])
        return self.offset + weights[0] + self.dense @ dense + self.ngrams @ ngrams

    def solve(self) -> np.ndarray:
        """The weights with the least cross-entropy plus half their squares."""
        from scipy.optimize import minimize  # Slow to import, and needed only to train.

        mean = np.clip(self.badness.mean(), _MARGIN, 1 - _MARGIN)
        # Near the mean, the cross-entropy is then half the squared error in log-odds.
        precision = self.importance / (mean * (1 - mean))

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            log_odds, slopes = self.log_odds(weights), weights[1:]
            entropy = precision @ (np.logaddexp(0, log_odds) - self.badness * log_odds)
            errors = (precision * (expit(log_odds) - self.badness)).astype(np.float32)
            gradient = slopes + np.append(errors @ self.dense, self.ngrams.T @ errors)
            return entropy + slopes @ slopes / 2, np.append(errors.sum(), gradient)

        start = np.append(logit(mean), np.zeros(self.dense.shape[1] + self.ngrams.shape[1]))
        return minimize(loss, start, jac=True, method="L-BFGS-B", options=_SOLVER).x

    def cross_solve(self, fold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights from all rows, and each row's badness by weights that never saw its fold."""
        held_out = [fold == held for held in np.unique(fold) if (fold != held).any()]
        weights, *without = threads.each(
            lambda rows: self.take(np.flatnonzero(rows)).solve(),
            [np.ones(len(fold), bool), *(~held for held in held_out)],
        )
        unseen = np.full(len(fold), mean := self.badness.mean())
        for held, own in zip(held_out, without, strict=True):
            # The other folds' mean would give away this one's.
            shift = mean - self.badness[~held].mean()
            unseen[held] = expit(self.log_odds(own)[held]) + shift
        return weights, unseen


@dataclasses.dataclass(frozen=True, eq=False)
class Regression(Fitted):
    """Reads a segment's pooled states, alignment, surface and n-grams, and its ready-made scores.

    Attributes:
        score_names: The columns that may matter most: the ready-made scores, and the length.
        column_names: The other columns that it reads.
        prior_slopes: The weights that it starts from, [score_names].
        prior: Scales the columns, and the states.
        weights: What the labels add to their weights, [inputs].
        ngrams: The n-grams' weights.
        intercept: The intercept.
    """

    score_names: tuple[str, ...]
    column_names: tuple[str, ...]
    prior_slopes: np.ndarray
    prior: Prior
    weights: np.ndarray
    ngrams: NgramRidges
    intercept: float

    @classmethod
    def cross_fit(
        cls, judged: JudgedText, badness: np.ndarray, is_time: bool, fold: np.ndarray
    ) -> tuple[Self, np.ndarray]:
        """A regression fitted on all rows, and each row's badness by one that never saw its fold.

        Args:
            judged: The training rows.
            badness: Their labels, from 0 for the best to 1 for the worst, [rows].
            is_time: Whether those are editing times.
            fold: Each row's fold, [rows].
        """
        scores, others = _columns(judged)
        names = tuple(scores), tuple(others)
        groups = _groups(judged, scores | others, *names)
        prior = Prior.fit(groups, [_SCORES_VARIANCE, _COLUMNS_VARIANCE, *_STATE_VARIANCES.values()])
        counts = {name: own.matrix() for name, own in count_ngrams(judged.text).items()}
        scales = np.array([*map(_ngram_scale, counts.values())], np.float32)
        ngrams = sparse.hstack([*map(operator.mul, counts.values(), scales)], "csr")
        used = np.unique(ngrams.indices)
        slopes = {SCORE: _SCORE_SLOPE, _LOG_LENGTH: _TIME_SLOPE * is_time}
        prior_slopes = np.array([slopes.get(name, 0) for name in scores])
        offset = groups[0] @ prior_slopes
        importance = (judged.text.mt.lengths + 2) ** _LENGTH_POWER
        importance *= min(len(badness) / _TRUSTED_ROWS, 1) / importance.mean()
        problem = _Problem(
            prior(groups), ngrams[:, used], offset - offset.mean(), badness, importance
        )
        weights, unseen = problem.cross_solve(fold)

        by_bucket = np.zeros(ngrams.shape[1], np.float32)
        dense_weights, by_bucket[used] = np.split(weights[1:], [len(prior.centre)])
        ridges = NgramRidges(tuple(counts), by_bucket.reshape(len(counts), -1) * scales[:, None])
        intercept = weights[0] - offset.mean()
        return cls(*names, prior_slopes, prior, dense_weights, ridges, intercept), unseen

    def predict(self, judged: JudgedText) -> np.ndarray:
        """New rows' badness, from 0 to 1, [rows]."""
        scores, others = _columns(judged)
        groups = _groups(judged, scores | others, self.score_names, self.column_names)
        log_odds = (
            self.intercept + groups[0] @ self.prior_slopes + self.prior(groups) @ self.weights
        )
        return expit(log_odds + sum(self.ngrams.columns(judged.text).values()))


def _columns(judged: JudgedText) -> tuple[Columns, Columns]:
    """The few columns that may matter most, and the rest."""
    text = judged.text
    mt_words, src_words, others = surface.columns(text)
    others |= {f"mt/{name}": text.mt.mean(column) for name, column in mt_words.items()}
    others |= {f"src/{name}": text.src.mean(column) for name, column in src_words.items()}
    return judged.scores | {_LOG_LENGTH: others.pop(_LOG_LENGTH)}, others | judged.alignment


def _groups(
    judged: JudgedText, found: Columns, score_names: tuple[str, ...], column_names: tuple[str, ...]
) -> list[np.ndarray]:
    states = (judged.states[name] for name in _STATE_VARIANCES)
    return [matrix(found, score_names), matrix(found, column_names), *states]


def _ngram_scale(counts: sparse.csr_array) -> float:
    """What gives the counts, [rows, buckets], their prior variance."""
    mean_square = counts.multiply(counts).sum() / counts.shape[0]
    return float(np.sqrt(_NGRAMS_VARIANCE / (mean_square or 1)))
