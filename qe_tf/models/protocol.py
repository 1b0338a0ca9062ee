"""What the estimator asks of a model."""

import dataclasses
from typing import Any, Protocol, dataclass_transform

from qe_tf.data.arrays import Arrays
from qe_tf.data.prediction import Prediction
from qe_tf.data.segments import Segments


@dataclass_transform(kw_only_default=True, eq_default=False)
def model(cls: Any) -> Any:
    """Makes a class's settings its constructor."""
    return dataclasses.dataclass(eq=False, repr=False, kw_only=True)(cls)


class Model(Protocol):
    """A model whose whole fitted state is `arrays_`. It may write to disk while `cache` is set."""

    arrays_: Arrays
    cache: bool = False

    def views(self, inputs: tuple[str, ...]) -> list[tuple[str, ...]]:
        """Trained on `inputs`, the sets of inputs that it can score from, best first."""

    def fit(self, train: Segments, dev: Segments | None) -> None:
        """Learns from `train`. A model that needs dev rows and has none holds its own out."""

    def predict(self, segments: Segments) -> Prediction: ...
