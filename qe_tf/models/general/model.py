"""`general` as a model of segments."""

from typing import Any, Self

import numpy as np

from qe_tf.core import threads
from qe_tf.core.errors import SettingError
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.core.state import Arrays
from qe_tf.models.general import findings, parts
from qe_tf.models.general.judge import Judge
from qe_tf.models.protocol import Capabilities, Model, model
from qe_tf.settings import setting


@model
class General(Model):
    """The ready-made model. It comes trained, and scores any of LaBSE's languages."""

    encoder: str = setting("labse", "A local copy of LaBSE.", path=True)

    def __post_init__(self) -> None:
        self._weights = parts.shipped()

    @threads.once
    def _judge(self) -> Judge:
        """Made on first use, so that a mistake in the input costs no download."""
        return Judge(self._weights, self.encoder)

    @property
    def capabilities(self) -> Capabilities:
        """What it can do."""
        return Capabilities(has_scale=False, judges_meaning=True, uses_all_cores=True)

    def fit(self, train: Segments, dev: Segments | None) -> Self:
        """Refuses, since it is `stack` that adapts this model."""
        raise SettingError(
            "general is ready-made. To adapt it to your data, give --encoder=general"
        )

    def predict(self, segments: Segments) -> Prediction:
        """Scores that rank, word risks, and the meaning check's findings."""
        judged = self._judge(segments.text("src"), segments.text("mt"))
        meaning, found = findings.of_segments(segments, judged)
        return Prediction(
            np.array([judgement.score for judgement in judged]),
            word_risk=[judgement.edit_risk for judgement in judged],
            meaning=meaning,
            meaning_findings=found,
        )

    def state(self) -> Arrays:
        """Its weights, as named arrays."""
        return self._weights.state()

    @classmethod
    def from_state(cls, state: Arrays, **settings: Any) -> Self:
        """The model with these weights."""
        built = cls(**settings)
        built._weights = parts.Weights.from_state(state)
        return built
