"""The report that ends training: how the model does on rows that it never saw."""

import math
from typing import NotRequired, TypedDict

import numpy as np

from qe_tf.metrics import effort, sentence, significance

_SKIPPED_SHARES = (0.1, 0.2, 0.5)
_MIN_ROWS = 10
# One-sided, for both tests, and the normal deviate that goes with it.
_LEVEL, _DEVIATE = 0.025, 1.96


class Skippable(TypedDict):
    """The share of the calibration rows' `words` that can be skipped at a `limit` and a `risk`."""

    limit: float
    risk: float
    words: float


class Report(TypedDict):
    """How a model did on the calibration rows.

    Attributes:
        segments: How many there are.
        model: Its Pearson, Spearman, MAE and RMSE.
        training_mean: The same, for always answering the mean training label.
        beats_mean: See `beats_mean`.
        editing_missed: For a share of the best-scored segments, their share of the editing.
            Empty if the labels' direction is not known.
        skippable: For HTER and text, at a few usual limits and risks.
        worst_fifth: For text, if there was any editing.
    """

    segments: int
    model: dict[str, float | None]
    training_mean: dict[str, float | None]
    beats_mean: bool
    editing_missed: dict[str, float]
    skippable: NotRequired[list[Skippable]]
    worst_fifth: NotRequired[effort.WorstFifth]


def beats_mean(gold: np.ndarray, score: np.ndarray, mean: float) -> bool:
    """Whether scores are closer than the training `mean`, and follow the labels, beyond chance.

    The first alone is not enough: a constant passes it, if it is nearer these labels' mean.
    """
    if not follows_labels(gold, score):
        return False
    errors = [significance.bootstrap("rmse", gold, s) for s in (np.full(len(gold), mean), score)]
    return significance.p_above_zero(errors[0] - errors[1] - 1e-9) < _LEVEL


def follows_labels(gold: np.ndarray, score: np.ndarray) -> bool:
    """Whether Spearman's correlation is above zero by more than chance."""
    if len(gold) < _MIN_ROWS:
        return False
    return bool(sentence.spearman(gold, score) * math.sqrt(len(gold) - 1) > _DEVIATE)


def editing_missed(badness: np.ndarray, editing: np.ndarray) -> dict[str, float]:
    """The share of the `editing` that lies in the best-scored 10, 20 and 50% of the segments."""
    each = np.ones(len(badness))
    return {
        f"{share:.0%}": effort.share_within(badness, each, editing, share)
        for share in _SKIPPED_SHARES
    }
