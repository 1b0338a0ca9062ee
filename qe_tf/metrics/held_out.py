"""The report that ends training: how the model does on rows that it never saw."""

import math
from typing import NotRequired, TypedDict

import numpy as np

from qe_tf.metrics import effort, sentence

_SKIPPED_SHARES = (0.1, 0.2, 0.5)
_MIN_ROWS = 10
_DEVIATE = 1.96  # One-sided, at the 2.5% level.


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
    """Whether scores follow the labels beyond chance, and are closer than the training `mean`.

    Only the ranks are tested. A few rewritten segments dominate the squared error, so a test of
    it would give small sets a verdict that changes with the seed.
    """
    return follows_labels(gold, score) and bool(
        sentence.rmse(gold, score) < sentence.rmse(gold, np.full(len(gold), mean))
    )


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
