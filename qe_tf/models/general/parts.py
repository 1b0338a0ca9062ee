"""The ready-made model's trained parts, and the file in which they ship."""

import dataclasses
import functools
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.numpy

from qe_tf.core import files
from qe_tf.core.state import Fitted
from qe_tf.models.general.network import Network
from qe_tf.models.general.states import Projection

SHIPPED = Path(__file__).with_name("weights") / "general.safetensors"


@dataclasses.dataclass(frozen=True, eq=False)
class Weights(Fitted):
    """All that the ready-made model learned. LaBSE's own weights are downloaded.

    Attributes:
        projection: The encoder, and how its states are reduced.
        network: Reads those states.
        warning_log_odds: Its log-odds of an error at which the meaning check warns.
    """

    projection: Projection
    network: Network
    warning_log_odds: float

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls.from_state(safetensors.numpy.load_file(path))

    def write(self, path: Path) -> None:
        arrays = {name: np.array(array, order="C") for name, array in self.state().items()}
        with files.atomic(path) as draft:
            draft.write_bytes(safetensors.numpy.save(arrays))


@functools.cache
def shipped() -> Weights:
    """The weights in the package."""
    return Weights.read(SHIPPED)
