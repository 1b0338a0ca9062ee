"""What SimpleNets' output means, and how it is trained: a score, or one of three grades."""

import abc
import dataclasses
from typing import Any, ClassVar, Self

import numpy as np
from scipy import special

from qe_tf.core.backend import tf, tf_keras
from qe_tf.core.errors import DataError
from qe_tf.core.labels import GRADES
from qe_tf.core.prediction import Prediction
from qe_tf.core.state import Fitted

_MIN_PROBABILITY = 1e-9  # Keeps the dev log loss finite.


@dataclasses.dataclass(frozen=True, eq=False)
class Objective(Fitted, abc.ABC):
    """The network's task.

    Attributes:
        label_scale: The centre and spread by which labels are standardised, [2].
        outputs: The width of the network's last layer.
    """

    label_scale: np.ndarray

    outputs: ClassVar[int]

    @classmethod
    @abc.abstractmethod
    def fit(cls, labels: np.ndarray) -> Self:
        """The objective for training labels [segments]."""

    def targets(self, labels: np.ndarray) -> np.ndarray:
        """Labels [segments] as `losses` takes them."""
        centre, spread = self.label_scale
        return (labels - centre) / spread

    def ngram_shares(self, sizes: np.ndarray) -> np.ndarray:
        """How much one n-gram of each segment counts in the loss, from their numbers [segments]."""
        return np.ones(len(sizes))

    @abc.abstractmethod
    def losses(self, outputs: Any, targets: Any) -> Any:
        """The losses [bundles, size] of outputs [bundles, outputs], in TensorFlow."""

    @abc.abstractmethod
    def values(self, outputs: np.ndarray) -> np.ndarray:
        """N-grams' scores or probabilities, from the network's outputs; both [n-grams, outputs]."""

    @abc.abstractmethod
    def keras_layer(self) -> Any:
        """`values`, as a Keras layer."""

    def normalised(self, merged: Any) -> Any:
        """Segments' final values from their merged ones [segments, outputs], in either library."""
        return merged

    @abc.abstractmethod
    def dev_error(self, values: np.ndarray, labels: np.ndarray) -> float:
        """What chooses the best epoch, from final values [segments, outputs]; lower is better."""

    @abc.abstractmethod
    def prediction(self, values: np.ndarray) -> Prediction:
        """The prediction for final values [segments, outputs]."""


class Regression(Objective):
    """One score, trained on absolute error. As in the paper, dev Pearson chooses the epoch."""

    outputs = 1

    @classmethod
    def fit(cls, labels: np.ndarray) -> Self:
        return cls(np.array([np.median(labels), labels.std() or 1.0]))

    def losses(self, outputs: Any, targets: Any) -> Any:
        return tf.abs(outputs - targets)

    def values(self, outputs: np.ndarray) -> np.ndarray:
        centre, spread = self.label_scale
        return outputs * spread + centre

    def keras_layer(self) -> Any:
        centre, spread = self.label_scale.tolist()
        return tf_keras.layers.Rescaling(spread, centre)

    def dev_error(self, values: np.ndarray, labels: np.ndarray) -> float:
        scores = values[:, 0]
        both_vary = np.ptp(scores) and np.ptp(labels)
        return -float(np.corrcoef(scores, labels)[0, 1]) if both_vary else 0.0

    def prediction(self, values: np.ndarray) -> Prediction:
        return Prediction(values[:, 0])


class Grading(Objective):
    """The probabilities of bad, ok and good, trained and chosen on log loss."""

    outputs = len(GRADES)

    @classmethod
    def fit(cls, labels: np.ndarray) -> Self:
        if not np.isin(labels, range(len(GRADES))).all():
            raise DataError("simplenets_union needs the labels bad, ok and good, or 0, 1 and 2")
        return cls(np.array([0.0, 1.0]))

    def ngram_shares(self, sizes: np.ndarray) -> np.ndarray:
        """Each segment counts the same.

        A good simplification is short and near its original, so it has few n-grams. Were each to
        count the same, the network would learn that `good` is rare, and hardly ever answer it.
        """
        return 1 / sizes

    def losses(self, outputs: Any, targets: Any) -> Any:
        return -tf.gather(tf.nn.log_softmax(outputs), tf.cast(targets, tf.int32), batch_dims=1)

    def values(self, outputs: np.ndarray) -> np.ndarray:
        return special.softmax(outputs, axis=1)

    def keras_layer(self) -> Any:
        return tf_keras.layers.Softmax()

    def normalised(self, merged: Any) -> Any:
        """Only the mean keeps probabilities summing to one."""
        return merged / sum(merged[:, grade, None] for grade in range(self.outputs))

    def dev_error(self, values: np.ndarray, labels: np.ndarray) -> float:
        of_true_grade = values[np.arange(len(labels)), labels.astype(int)]
        return -float(np.log(of_true_grade + _MIN_PROBABILITY).mean())

    def prediction(self, values: np.ndarray) -> Prediction:
        """The score is the expected grade, from 0 for bad to 2 for good."""
        extra: dict[str, Any] = {"label": [GRADES[grade] for grade in values.argmax(axis=1)]}
        extra |= {f"p_{grade}": column for grade, column in zip(GRADES, values.T, strict=True)}
        return Prediction(values @ np.arange(len(GRADES)), extra=extra)
