"""The states that the ready-made model reads: LaBSE's, for each side alone, reduced in size."""

import dataclasses
import hashlib
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from qe_tf.core.state import Fitted
from qe_tf.encoders import cache
from qe_tf.encoders.encoder import Encoder
from qe_tf.encoders.spec import EncoderSpec

ENCODER = "labse"
# Words align best from layer 7 to 11. In the last layer, they all resemble their sentence.
WORD_LAYERS = (7, 9, 11)
_SENTENCE_LAYER = 12


@dataclasses.dataclass(frozen=True, eq=False)
class Projection(Fitted):
    """Principal components, which keep a third of each word layer's width.

    Attributes:
        spec: The encoder, which gives the word layers and then the sentence's.
        word_centres: Each word layer's mean state, [layers, width].
        components: Its principal axes, scaled so that values are about 1, [layers, width, kept].
        sentence_centre: The mean state of a sentence, [width].
        sentence_spread: The standard deviation of its values.
    """

    spec: EncoderSpec
    word_centres: np.ndarray
    components: np.ndarray
    sentence_centre: np.ndarray
    sentence_spread: float

    @classmethod
    def fit(cls, texts: Sequence[str]) -> Self:
        """The projection that keeps most of these texts' variance."""
        spec = EncoderSpec.resolve(ENCODER, _SENTENCE_LAYER)
        spec = dataclasses.replace(spec, lower_layers=WORD_LAYERS)
        by_layer = [
            s.reshape(len(s), len(spec.layers), -1) for s in Encoder(spec).side_states(texts)
        ]
        sentences = np.array([states[0, -1] for states in by_layer])
        words = np.concatenate([states[1:, :-1] for states in by_layer]).swapaxes(0, 1)
        kept = words.shape[2] // len(WORD_LAYERS)
        components = []
        for layer in words:
            variances, axes = np.linalg.eigh(np.cov(layer.T))
            components.append(axes[:, : -kept - 1 : -1] / np.sqrt(variances[-kept:].mean()))
        centre = sentences.mean(axis=0)
        spread = float((sentences - centre).std())
        return cls(spec, words.mean(axis=1), np.array(components, np.float16), centre, spread)


class StateReader:
    """Gives the states of texts. Threads may share it.

    Args:
        projection: The encoder, and how its states are reduced.
        local_copy: A folder to load the encoder from, in place of the hub's.
    """

    def __init__(self, projection: Projection, local_copy: str = "") -> None:
        self._projection = projection
        self._components = projection.components.astype(np.float32)
        self._encoder = Encoder(projection.spec, local_copy)
        digest = hashlib.sha256(projection.components.tobytes()).hexdigest()
        self._cache_key = ["general", *projection.spec.cache_key, digest]

    def states(self, texts: Sequence[str]) -> Iterator[np.ndarray]:
        """For each text, [1 + its words, width] in half precision; cached inside a `cache.scope`.

        The first row stands for the whole text. A word's row has a third from each word layer.
        """
        return cache.states(self._cache_key, texts, self._computed)

    def _computed(self, texts: list[str]) -> list[np.ndarray]:
        return [*map(self._reduced, self._encoder.side_states(texts))]

    def _reduced(self, states: np.ndarray) -> np.ndarray:
        projection = self._projection
        by_layer = states.reshape(len(states), len(projection.spec.layers), -1)
        sentence = (by_layer[0, -1] - projection.sentence_centre) / projection.sentence_spread
        centred = (by_layer[1:, :-1] - projection.word_centres).swapaxes(0, 1)
        return np.vstack([sentence, np.hstack(centred @ self._components)], dtype=np.float16)
