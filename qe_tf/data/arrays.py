"""Named arrays: the one form in which anything learned is held and saved."""

import json
from typing import Any

import numpy as np

Arrays = dict[str, np.ndarray]


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


def pack(value: Any) -> np.ndarray:
    """Text, or anything else that JSON holds, as an array."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack(array: np.ndarray) -> Any:
    return json.loads(array.tobytes())
