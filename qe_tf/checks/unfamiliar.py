"""Segments unlike the training data, on which neither scores nor intervals can be trusted."""

import dataclasses
from collections.abc import Callable
from typing import Self

import numpy as np

from qe_tf.checks.protocol import Assessment, LearnedCheck
from qe_tf.core.findings import Finding
from qe_tf.core.segments import Segments
from qe_tf.core.state import Fitted
from qe_tf.data import splits
from qe_tf.text.bitext import Bitext
from qe_tf.text.corpus import Corpus
from qe_tf.text.hashed_counts import HashedCounts

_FINDING = Finding("unfamiliar", "It is unlike the training data, so its score is less certain.")
SWAPPED = (
    "The source and the translation seem to be swapped: each is in the language that the other had "
    "in training. Check the columns, or --src_column and --mt_column."
)
# Each test flags about this share of segments that are like the training data.
_FALSE_ALARMS = 0.005
# A few unknown words, such as a name, are never an alarm.
_FREE_WORDS = 3
_MIN_UNKNOWN_SHARE = 0.25
_MIN_DISTANCE = 3.0
# A file is judged on a sample of at most the second number of segments, if it has the first.
_MIN_FILE_ROWS, _MAX_FILE_ROWS = 10, 1000
# It is unlike the training data if this share of its segments is.
_UNLIKE_SHARE = 1 / 3
# Its sides are swapped if, on each, this many times as many words are unknown as when exchanged.
_SWAPPED_RATIO = 1.25


@dataclasses.dataclass(frozen=True, eq=False)
class FeatureRange(Fitted):
    """The Mahalanobis distance from the training features that is still usual.

    Attributes:
        centre: Their mean, [columns].
        whitening: Takes centred features to uncorrelated ones of variance 1, [columns, columns].
        limit: The distance.
    """

    centre: np.ndarray
    whitening: np.ndarray
    limit: float

    @classmethod
    def fit(cls, features: np.ndarray) -> Self:
        centre = features.mean(axis=0)
        scale = np.where(np.ptp(features, axis=0) > 0, features.std(axis=0), 1 + np.abs(centre))
        standard = (features - centre) / scale
        variances, axes = np.linalg.eigh(standard.T @ standard / len(standard))
        # The added variance keeps directions that few rows show from seeming impossible.
        slack = 0.05 + features.shape[1] / len(features)
        unlimited = cls(centre, axes / np.sqrt(variances + slack) / scale[:, None], np.inf)
        limit = 1.2 * _limit(unlimited._distances(features), _MIN_DISTANCE)
        return dataclasses.replace(unlimited, limit=limit)

    def is_unusual(self, features: np.ndarray) -> np.ndarray:
        return self._distances(features) > self.limit

    def _distances(self, features: np.ndarray) -> np.ndarray:
        return np.linalg.norm((features - self.centre) @ self.whitening, axis=1)


@dataclasses.dataclass(frozen=True, eq=False)
class Vocabulary(Fitted):
    """The words of one side of the training data.

    Attributes:
        longest: The most tokens that a usual segment has.
        words: Counts of words.
        words_limit: The share of unknown ones that is still usual.
        openings: Counts of words' first letters, which tell another language from another topic.
        openings_limit: The same for those.
    """

    longest: int
    words: HashedCounts
    words_limit: float
    openings: HashedCounts
    openings_limit: float

    @classmethod
    def fit(cls, corpus: Corpus) -> Self:
        def counts_and_limit(form: Callable[[str], str]) -> tuple[HashedCounts, float]:
            counts = HashedCounts.count(corpus.keys(form))
            # A word seen once would have been unknown to its own segment.
            alone = counts[corpus.keys(form)][:, 0] == 1
            return counts, _limit(_unknown_share(corpus, alone), _MIN_UNKNOWN_SHARE)

        longest = int(2 * corpus.lengths.max() + 10)
        return cls(longest, *counts_and_limit(str.lower), *counts_and_limit(_opening))

    def is_unusual(self, corpus: Corpus) -> np.ndarray:
        unusual = corpus.lengths > self.longest
        for counts, limit, form in (
            (self.words, self.words_limit, str.lower),
            (self.openings, self.openings_limit, _opening),
        ):
            unknown = counts[corpus.keys(form)][:, 0] == 0
            unusual |= (_unknown_share(corpus, unknown) > limit) & (
                corpus.total(unknown) > _FREE_WORDS
            )
        return unusual

    def unknown_share(self, corpus: Corpus) -> float:
        """The share of all the corpus's words that are not among these."""
        is_word = corpus.each(str.isalpha).astype(bool)
        unknown = self.words[corpus.keys(str.lower)][:, 0] == 0
        return float(np.sum(unknown & is_word) / max(is_word.sum(), 1))


@dataclasses.dataclass(frozen=True, eq=False)
class Unfamiliar(LearnedCheck):
    """Compares each input that the model was trained on."""

    features: FeatureRange | None = None
    src: Vocabulary | None = None
    mt: Vocabulary | None = None

    @classmethod
    def fit(cls, train: Segments) -> Self:
        features = None if train.features is None else FeatureRange.fit(train.features)
        if train.src is None and train.mt is None:
            return cls(features)
        distinct = Bitext.of(train).take(splits.first_of_each(splits.clusters(train)))
        return cls(
            features,
            None if train.src is None else Vocabulary.fit(distinct.src),
            None if train.mt is None else Vocabulary.fit(distinct.mt),
        )

    def assess(self, segments: Segments) -> Assessment:
        unusual = np.zeros(len(segments), bool)
        if self.features and segments.features is not None:
            unusual |= self.features.is_unusual(segments.features)
        if self.src and segments.src is not None:
            unusual |= self.src.is_unusual(Bitext.of(segments).src)
        if self.mt and segments.mt is not None:
            unusual |= self.mt.is_unusual(Bitext.of(segments).mt)
        return Assessment.of(_FINDING, unusual)

    def file_warning(self, segments: Segments) -> str:
        """What is wrong with one file's segments as a whole, in a sentence or two; else ""."""
        if len(segments) < _MIN_FILE_ROWS:
            return ""
        sample = segments.take(splits.sample(len(segments), _MAX_FILE_ROWS, seed=0))
        if self._is_swapped(sample):
            return SWAPPED
        share = np.mean([*map(bool, self(sample))])
        if share < _UNLIKE_SHARE:
            return ""
        return (
            f"{share:.0%} of the segments are unlike the training data: is this another language "
            "or subject? Do not rely on the scores or the intervals. None is safe to skip."
        )

    def _is_swapped(self, segments: Segments) -> bool:
        if not (self.src and self.mt and segments.src and segments.mt):
            return False
        text = Bitext.of(segments)
        return all(
            own.unknown_share(side) > _SWAPPED_RATIO * other.unknown_share(side)
            for side, own, other in ((text.src, self.src, self.mt), (text.mt, self.mt, self.src))
        )


def _opening(word: str) -> str:
    return word.lower()[:3]


def _unknown_share(corpus: Corpus, unknown: np.ndarray) -> np.ndarray:
    is_word = corpus.each(str.isalpha).astype(bool)
    return corpus.total(unknown & is_word) / (corpus.total(is_word) + _FREE_WORDS)


def _limit(values: np.ndarray, least: float) -> float:
    return float(max(np.quantile(values, 1 - _FALSE_ALARMS), least))
