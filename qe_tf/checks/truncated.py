"""Translations that stop short, going by the training translations' lengths and final stops."""

import dataclasses
from collections.abc import Sequence
from typing import Self

import numpy as np

from qe_tf.checks.protocol import Assessment, LearnedCheck
from qe_tf.core.findings import Finding
from qe_tf.core.segments import Segments
from qe_tf.core.state import Fitted
from qe_tf.text import sentences

_FINDING = Finding("truncated", "The translation seems to stop short of the source.")
# Some languages and styles drop the source's full stop. Above this share, a lost one says nothing.
_MAX_LOST_STOPS = 0.05
# How far below the usual length a translation must fall, in standard deviations and as a share.
# The first pair stands alone; the second needs a lost stop too.
_FAR_DEVIATIONS, _FAR_SHARE = 3.5, 0.35
_NEAR_DEVIATIONS, _NEAR_SHARE = 1.0, 0.12
_CERTAIN_SHARE = 0.6
_MIN_CHARACTERS = 10
# A shorter label or heading may rightly shrink to an abbreviation.
_MIN_HEADING_CHARACTERS = 40
# The badness of a translation that is barely cut. It rises to 1 with the share that is missing.
_MIN_BADNESS = 0.4
# A normal distribution's standard deviation, over its median absolute deviation.
_MAD_TO_DEVIATION = 1.48


@dataclasses.dataclass(frozen=True)
class LengthModel(Fitted):
    """The logarithm of a translation's length over its source's.

    Attributes:
        centre: Its usual value.
        variance: Its variance for a long source.
        slope: Over the source's length, what a shorter source adds to that.
    """

    centre: float
    variance: float
    slope: float

    @classmethod
    def fit(cls, src: Sequence[str], translations: Sequence[str]) -> Self:
        """By medians, so that outliers do not move it."""
        size = _lengths(src)
        ratio = np.log(_lengths(translations) / size)
        centre, is_short = np.median(ratio), size <= np.median(size)
        halves = [half if half.any() else ~half for half in (is_short, ~is_short)]
        short, long = (
            (_MAD_TO_DEVIATION * np.median(np.abs(ratio[h] - centre))) ** 2 for h in halves
        )
        short_inverse, long_inverse = (1 / np.median(size[half]) for half in halves)
        # The floors keep a very regular training set from making every short translation suspect.
        slope = max((short - long) / max(short_inverse - long_inverse, 1e-3), 0.4)
        return cls(float(centre), float(max(long - slope * long_inverse, 0.004)), float(slope))

    def shortfall(self, size: np.ndarray, length: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far below the usual length each translation is: in deviations, and as a share."""
        ratio = np.log(length / size) - self.centre
        return -ratio / np.sqrt(self.variance + self.slope / size), 1 - np.exp(ratio)


@dataclasses.dataclass(frozen=True)
class Truncated(LearnedCheck):
    """Warns of a lost final stop, or of a translation that is far too short.

    Attributes:
        lost_stops: The share of the training translations that lack their source's final stop.
        lengths: The usual ratio of lengths. A transferable model from format 1 has none.
        min_heading: The fewest characters of a source without a stop that length alone can fault.
        certain_share: The missing share at which length alone makes the score worse.
    """

    lost_stops: float
    lengths: LengthModel | None = None
    min_heading: int = _MIN_HEADING_CHARACTERS
    certain_share: float = _CERTAIN_SHARE

    @classmethod
    def fit(cls, train: Segments) -> Self:
        src, best = train.text("src"), train.pe or train.text("mt")
        return cls(float(_lost_stops(src, best).mean()), LengthModel.fit(src, best))

    def assess(self, segments: Segments) -> Assessment:
        src, mt = segments.text("src"), segments.text("mt")
        unfinished = _lost_stops(src, mt) & (self.lost_stops < _MAX_LOST_STOPS)
        if self.lengths is None:
            return Assessment.of(_FINDING, unfinished)
        size = _lengths(src)
        deviations, share = self.lengths.shortfall(size, _lengths(mt))
        far = (deviations > _FAR_DEVIATIONS) & (share > _FAR_SHARE) & (size >= _MIN_CHARACTERS)
        near = (deviations > _NEAR_DEVIATIONS) & (share > _NEAR_SHARE)
        near |= [text.endswith((",", "，", "、")) for text in mt]
        cut = unfinished & near & (size >= _MIN_CHARACTERS)
        for row in np.flatnonzero(far):
            far[row] = size[row] >= self.min_heading or sentences.ends_sentence(src[row])
            # Lengths differ by domain, so it takes more than this to make the score worse.
            lost_sentence = sentences.count(mt[row]) < sentences.count(src[row])
            cut[row] |= far[row] and (lost_sentence or share[row] > self.certain_share)
        floor = _MIN_BADNESS + (1 - _MIN_BADNESS) * np.maximum(share, 0.1)
        return Assessment.of(_FINDING, unfinished | far, floor * cut)


def _lost_stops(src: Sequence[str], mt: Sequence[str]) -> np.ndarray:
    ends = sentences.ends_sentence
    return np.array([ends(a) and not ends(b) for a, b in zip(src, mt, strict=True)])


def _lengths(texts: Sequence[str]) -> np.ndarray:
    """Characters but for spaces, which depend on tokenising, plus one."""
    return np.array([sum(map(len, text.split())) + 1 for text in texts])
