"""The default model: its settings, and which kind of stack they and the inputs call for."""

import dataclasses
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from qe_tf.core import threads
from qe_tf.core.errors import DataError, QEError, SettingError
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.core.state import Arrays, Fitted
from qe_tf.data import splits
from qe_tf.encoders.encoder import Encoder
from qe_tf.encoders.spec import EncoderSpec
from qe_tf.encoders.states_file import StatesFile
from qe_tf.models import READY_MADE
from qe_tf.models.general import parts
from qe_tf.models.general.judge import Judge
from qe_tf.models.protocol import Capabilities, Model, model
from qe_tf.models.stack import columns, migration
from qe_tf.models.stack.adapted.adapted_stack import AdaptedStack
from qe_tf.models.stack.blend import Blend
from qe_tf.models.stack.encoded_text import EncodedText
from qe_tf.models.stack.text_stack import TextStack
from qe_tf.models.stack.transfer_stack import TransferStack
from qe_tf.settings import setting
from qe_tf.text.bitext import Bitext


@dataclasses.dataclass(frozen=True, eq=False)
class _Learned(Fitted):
    """All that `Stack` saves. Exactly one of the first four is present.

    Attributes:
        features_only: For rows without text.
        text: For text.
        transfer: For text, in a transferable model from format 1.
        adapted: For text, if `encoder` is the ready-made model.
        general: With `adapted`, that model's weights, since another release may ship others.
        encoder: Which other encoder was read, if any.
        format1_probe: What format 1 kept in place of `encoder`: its states for a fixed pair.
    """

    features_only: Blend | None = None
    text: TextStack | None = None
    transfer: TransferStack | None = None
    adapted: AdaptedStack | None = None
    general: parts.Weights | None = None
    encoder: EncoderSpec | None = None
    format1_probe: np.ndarray | None = None


@model
class Stack(Model):
    """Word taggers, n-gram regressions and any features, under a blend of ridge and trees."""

    seed: int = 0
    folds: int = setting(5, "Folds for out-of-fold stacking.", least=3)
    encoder: str = setting(
        "",
        "general adapts the ready-made model, and suits a few hundred rows. Or a pretrained "
        "encoder: xlmr-large, xlmr, labse, minilm, a Hugging Face name or a folder.",
        path=True,
    )
    meaning_encoder: str = setting("", "With encoder=general, a local copy of LaBSE.", path=True)
    encoder_layer: int = setting(0, "The encoder's layer to read; 0 is two thirds of the way up.")
    encoder_precision: str = setting(
        "int8", "The encoder's arithmetic; float32 is slower.", choices=("int8", "float32")
    )

    def __post_init__(self) -> None:
        has_options = self.encoder_layer or self.encoder_precision != "int8"
        if self.encoder == READY_MADE and has_options:
            raise SettingError(
                "the ready-made model reads its encoder in one way, so encoder=general takes no "
                "encoder_layer or encoder_precision"
            )
        self._learned = _Learned()
        self._encoder: Encoder | None = None

    @threads.once
    def _judge(self) -> Judge:
        """Made on first use, so that a mistake in the input costs no download."""
        copy = self.meaning_encoder if self.encoder == READY_MADE else self.encoder
        return Judge(self._learned.general or parts.shipped(), copy)

    @property
    def capabilities(self) -> Capabilities:
        """What it can do, with its present settings."""
        return Capabilities(
            follows_dev_scale=True,
            judges_meaning=self.encoder == READY_MADE or self._learned.adapted is not None,
            uses_all_cores=bool(self.encoder),
        )

    def input_sets(self, inputs: tuple[str, ...]) -> list[tuple[str, ...]]:
        """Given text and features, it learns to do without the features too."""
        if "mt" in inputs:
            text = tuple(name for name in inputs if name != "features")
            return [text] if text == inputs else [inputs, text]
        if "features" not in inputs:
            raise DataError("stack needs translations or features; only source text was given")
        return [("features",)]

    def fit(self, train: Segments, dev: Segments | None) -> Self:
        """Learns from labelled rows. It has no use for `dev`."""
        if self.encoder and train.mt is None:
            raise DataError("an encoder reads text, but only features were given")
        if self.meaning_encoder and self.encoder != READY_MADE:
            raise SettingError("training reads meaning_encoder only with encoder=general")
        fold = splits.training_folds(train, self.folds, self.seed)
        if train.mt is None:
            features = columns.of_features(train.feature_matrix)
            self._learned = _Learned(features_only=Blend.fit(features, train.gold, fold, self.seed))
        elif not self.encoder:
            self._learned = _Learned(text=TextStack.fit(train, None, fold, self.seed))
        elif self.encoder == READY_MADE:
            adapted = AdaptedStack.fit(train, self._judge, fold, self.seed)
            self._learned = _Learned(adapted=adapted, general=self._judge.weights)
        else:
            self._learned = self._fit_on_encoder(train, fold)
        return self

    def _fit_on_encoder(self, train: Segments, fold: np.ndarray) -> _Learned:
        spec = EncoderSpec.resolve(self.encoder, self.encoder_layer, self.encoder_precision)
        self._encoder = Encoder(spec)
        with StatesFile(self._states(train)) as states:
            encoded = EncodedText.of(Bitext.of(train), states.read)
            return _Learned(text=TextStack.fit(train, encoded, fold, self.seed), encoder=spec)

    def predict(self, segments: Segments) -> Prediction:
        """Scores and deviations; word risks too, if it learned from post-edits."""
        if self._learned.features_only:
            return self._learned.features_only.predict(columns.of_features(segments.feature_matrix))
        if self._learned.adapted:
            return self._learned.adapted.predict(segments, self._judge)
        stack = self._learned.text or self._learned.transfer
        if stack is None:
            raise QEError("this model has not been trained")
        return stack.predict(segments, self._states(segments))

    def _states(self, segments: Segments) -> Iterator[np.ndarray]:
        if self._encoder is None:
            return iter(())
        sources = segments.src or [""] * len(segments)
        return self._encoder.word_states(list(zip(sources, segments.text("mt"), strict=True)))

    def state(self) -> Arrays:
        """All that it learned, as named arrays."""
        return self._learned.state()

    @classmethod
    def from_state(cls, state: Arrays, **settings: Any) -> Self:
        """The fitted model. Its `encoder` setting may name a copy of the one it was trained on."""
        fitted = cls(**settings)
        fitted._learned = learned = _Learned.from_state(state)
        if stack := learned.text or learned.transfer:
            stack.check_columns()
        if learned.encoder:
            copy = "" if fitted.encoder == learned.encoder.name else fitted.encoder
            fitted._encoder = Encoder(learned.encoder, local_copy=copy)
        elif learned.format1_probe is not None:
            fitted._encoder = migration.format_1_encoder(
                fitted.encoder, fitted.encoder_layer, learned.format1_probe
            )
        elif fitted.encoder and not learned.adapted:
            raise SettingError("this model was trained without an encoder, so it cannot take one")
        return fitted
