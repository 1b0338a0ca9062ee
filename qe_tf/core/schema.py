"""What a trained model takes, and what its scores mean."""

import dataclasses
from typing import Any, Self

import numpy as np

from qe_tf.core import labels
from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.segments import DESCRIPTIONS, Segments

InputSet = tuple[str, ...]


@dataclasses.dataclass(frozen=True)
class Schema:
    """The inputs and the label scale of a trained model.

    Attributes:
        input_sets: The sets of `src`, `mt` and `features` that it can score from, best first.
        label_range: The lowest and highest training label.
        label_name: What the labels are, if that is known.
        higher_is_better: Their direction. None only for plain regression, which needs none.
        feature_count: How many feature columns it was given.
        feature_names: Their names, if they had any.
    """

    input_sets: tuple[InputSet, ...]
    label_range: tuple[float, float]
    label_name: str = ""
    higher_is_better: bool | None = None
    feature_count: int = 0
    feature_names: tuple[str, ...] = ()

    @classmethod
    def of(cls, train: Segments, input_sets: tuple[InputSet, ...]) -> Self:
        """The schema of a model trained on these labelled segments."""
        return cls(
            input_sets,
            (float(train.gold.min()), float(train.gold.max())),
            train.label_name,
            train.higher_is_better,
            0 if train.features is None else train.features.shape[1],
            tuple(train.feature_names),
        )

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        """The schema that `dataclasses.asdict` and JSON turned into `fields`."""
        tuples = {name: tuple(fields[name]) for name in ("label_range", "feature_names")}
        tuples["input_sets"] = tuple(map(tuple, fields["input_sets"]))
        converted: dict[str, Any] = fields | tuples
        return cls(**converted)

    @property
    def sign(self) -> int:
        """Multiplies labels so that higher is worse. Raises SettingError if that is not known."""
        if self.higher_is_better is None:
            raise SettingError(
                f"this depends on the labels' direction, which the model was not told: "
                f"{labels.ASK_DIRECTION}"
            )
        return -1 if self.higher_is_better else 1

    @property
    def best_label(self) -> float:
        return self.label_range[0] if self.sign > 0 else self.label_range[1]

    @property
    def worst_label(self) -> float:
        return self.label_range[1] if self.sign > 0 else self.label_range[0]

    @property
    def measures_work(self) -> bool:
        """Whether the labels are HTER or a time, for which 0 is no work."""
        is_work = labels.is_hter(self.label_name) or labels.is_time(self.label_name)
        return is_work and not self.higher_is_better

    def is_worse(self, values: np.ndarray, limit: float) -> np.ndarray:
        """A mask of the labels that are worse than `limit`, by more than rounding."""
        return self.sign * (values - limit) > 1e-9

    def with_direction(self, higher_is_better: bool | None) -> Self:
        """The schema with a direction that it lacked. One that it has cannot be changed."""
        if higher_is_better is None:
            return self
        if self.higher_is_better not in (None, higher_is_better):
            end = "higher" if self.higher_is_better else "lower"
            raise SettingError(f"this model was trained with {end} labels as the better ones")
        return dataclasses.replace(self, higher_is_better=higher_is_better)

    def check_limit(self, limit: float) -> None:
        """Refuses a `max_hter` that is not on the labels' scale."""
        low, high = self.label_range
        if labels.is_hter(self.label_name):
            low, high = 0, max(high, 1)
        if not low <= limit <= high:
            meaning = "lowest" if self.higher_is_better else "highest"
            raise SettingError(
                f"--max_hter={limit:g} is off the labels' scale, {low:g} to {high:g}. "
                f"Give the {meaning} label that may go unedited."
            )

    def input_set(self, segments: Segments) -> InputSet:
        """The inputs from which these segments are scored. Raises DataError if any is missing."""
        for inputs in self.input_sets:
            if set(inputs) <= set(segments.inputs):
                return inputs
        needed = " and ".join(DESCRIPTIONS[name] for name in self.input_sets[-1])
        given = " and ".join(DESCRIPTIONS[name] for name in segments.inputs) or "nothing"
        raise DataError(f"this model was trained on {needed}, but was given {given}")

    def aligned(self, segments: Segments) -> Segments:
        """The segments, with their feature columns in the order of training."""
        if segments.features is None or not self.feature_count:
            return segments
        if segments.features.shape[1] != self.feature_count:
            raise DataError(
                f"the model was trained on {self.feature_count} feature columns, "
                f"but was given {segments.features.shape[1]}"
            )
        given, names = tuple(segments.feature_names), self.feature_names
        if given != names and len(set(given)) == self.feature_count and set(given) == set(names):
            order = [given.index(name) for name in names]
            return segments.replace(features=segments.features[:, order], feature_names=names)
        return segments
