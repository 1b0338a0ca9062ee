"""Which encoder a model was trained on: all that it saves of one."""

import dataclasses
from typing import Self

from qe_tf.core.errors import SettingError
from qe_tf.core.state import Fitted
from qe_tf.encoders import hub
from qe_tf.encoders.checkpoint import Checkpoint

# Part of every cache key. Raise it with any change to the states that a spec gives.
VERSION = 1
PRECISIONS = ("int8", "float32")


@dataclasses.dataclass(frozen=True)
class EncoderSpec(Fitted):
    """A pretrained transformer, and how it is run.

    Attributes:
        name: A nickname, a name on the Hugging Face hub, or a folder's absolute path.
        revision: The hub's commit. A folder has none.
        checksum: A digest of its files, by which a copy is recognised.
        layer: Where it is cut, counted from 1.
        precision: The arithmetic of its dense layers, from `PRECISIONS`.
        format1_inputs: Whether it reads text as models saved in format 1 were trained to.
        lower_layers: Layers whose states come before those of `layer`, side by side.
    """

    name: str
    revision: str
    checksum: str
    layer: int
    precision: str
    format1_inputs: bool = False
    lower_layers: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise SettingError(f"precision is {self.precision}; choose {' or '.join(PRECISIONS)}")

    @classmethod
    def resolve(cls, name: str, layer: int = 0, precision: str = "int8") -> Self:
        """The spec of a nickname, hub name or folder, which is downloaded if need be.

        Layer 0 is two thirds of the way up.
        """
        folder, revision = hub.locate(name)
        checkpoint = Checkpoint(folder, name)
        layers = checkpoint.architecture.layers
        if not 0 <= layer <= layers:
            raise SettingError(f"{name} has {layers} layers; there is no layer {layer}")
        name = name if revision else str(checkpoint.folder)
        return cls(
            name, revision, checkpoint.checksum(), layer or max(2 * layers // 3, 1), precision
        )

    @classmethod
    def of_format1(cls, name: str, layer: int = 0) -> Self:
        """The spec of a model saved in format 1, which recorded only these two settings."""
        return dataclasses.replace(cls.resolve(name, layer, "float32"), format1_inputs=True)

    @property
    def layers(self) -> tuple[int, ...]:
        """Every layer whose states it gives."""
        return (*self.lower_layers, self.layer)

    @property
    def cache_key(self) -> list[object]:
        """All that its states depend on, which is not where its files lie."""
        return [VERSION, self.checksum, *self.layers, self.precision, self.format1_inputs]
