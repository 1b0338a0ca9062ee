"""What training and the estimator ask of a model."""

import abc
import dataclasses
from typing import Any, Self, dataclass_transform

from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.core.state import Arrays


@dataclass_transform(kw_only_default=True, eq_default=False)
def model(cls: Any) -> Any:
    """Makes a class's settings its constructor's keyword arguments."""
    return dataclasses.dataclass(eq=False, repr=False, kw_only=True)(cls)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Capabilities:
    """What a model can do. Callers go by this, and never by its name or settings.

    Attributes:
        reads_text: If not, it takes only numbers, which are computed from text where need be.
        has_scale: Its scores are on the scale of some labels. If not, they only rank.
        judges_meaning: Its predictions have `meaning` and `meaning_findings` for every row.
        follows_dev_scale: Its scores may be corrected to a dev set with other editors.
        uses_all_cores: Its `predict` keeps every core busy, so blocks are scored one at a time.
        can_be_saved: `state` and `from_state` work.
    """

    reads_text: bool = True
    has_scale: bool = True
    judges_meaning: bool = False
    follows_dev_scale: bool = False
    uses_all_cores: bool = False
    can_be_saved: bool = True


class Model(abc.ABC):
    """A model of segments. Its constructor takes `seed` and its settings, by keyword."""

    @property
    def capabilities(self) -> Capabilities:
        """What it can do, with its present settings."""
        saves = type(self).state is not Model.state
        return Capabilities(can_be_saved=saves)

    def input_sets(self, inputs: tuple[str, ...]) -> list[tuple[str, ...]]:
        """The sets of inputs that it can score from, best first, once trained on `inputs`."""
        return [inputs]

    @abc.abstractmethod
    def fit(self, train: Segments, dev: Segments | None) -> Self:
        """Learns from labelled rows. A model that needs dev rows and has none holds some out."""

    @abc.abstractmethod
    def predict(self, segments: Segments) -> Prediction:
        """Scores rows that have one of its input sets. It must be safe to call from threads."""

    def state(self) -> Arrays:
        """All that it learned, as named arrays. A model without it cannot be saved."""
        raise NotImplementedError

    @classmethod
    def from_state(cls, state: Arrays, **settings: Any) -> Self:
        """The fitted model, from its `state()` and its constructor's arguments."""
        raise NotImplementedError
