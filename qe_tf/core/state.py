"""Named arrays: the one form in which anything learned is saved."""

import dataclasses
import itertools
import json
import types
import typing
from typing import Any, Self

import numpy as np

Arrays = dict[str, np.ndarray]


class Fitted:
    """The base of a fitted part: a frozen dataclass whose fields are all that it learned.

    A subclass adds a class method `fit(...) -> Self`. Its fields may be arrays, numbers, strings,
    tuples of strings or numbers, other fitted parts, tuples of those, or None.
    """

    def state(self) -> Arrays:
        """The fields as arrays, under names such as `memory/words/0/keys`."""
        arrays: Arrays = {}
        for name in _field_types(type(self)):
            arrays |= _encoded(name, getattr(self, name))
        return arrays

    @classmethod
    def from_state(cls, state: Arrays) -> Self:
        """The part whose `state()` is given. Raises KeyError if an array is missing."""
        kinds = _field_types(cls)
        return cls(**{name: _decoded(name, kind, state) for name, kind in kinds.items()})


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays, with `prefix/` before each name."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def section(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays whose names begin with `prefix/`, without it."""
    start = f"{prefix}/"
    return {name.removeprefix(start): a for name, a in arrays.items() if name.startswith(start)}


def pack(value: Any) -> np.ndarray:
    """Text, or anything else that JSON holds, as an array of bytes."""
    return np.frombuffer(json.dumps(value).encode(), np.uint8)


def unpack(array: np.ndarray) -> Any:
    """The value that `pack` was given, with lists for its tuples."""
    return json.loads(array.tobytes())


def _field_types(owner: Any) -> dict[str, Any]:
    hints = typing.get_type_hints(owner)
    return {field.name: hints[field.name] for field in dataclasses.fields(owner) if field.init}


def _encoded(name: str, value: Any) -> Arrays:
    if value is None:
        return {}
    if isinstance(value, Fitted):
        return prefixed(name, value.state())
    if isinstance(value, tuple) and value and all(isinstance(part, Fitted) for part in value):
        parts = (_encoded(f"{name}/{index}", part) for index, part in enumerate(value))
        return {key: array for arrays in parts for key, array in arrays.items()}
    return {name: pack(value) if isinstance(value, str | tuple) else np.asarray(value)}


def _decoded(name: str, kind: Any, state: Arrays) -> Any:
    present = name in state or bool(section(name, state))
    if isinstance(kind, types.UnionType):  # `X | None`
        return _decoded(name, typing.get_args(kind)[0], state) if present else None
    if typing.get_origin(kind) is tuple:
        if name in state:
            return tuple(unpack(state[name]))
        sections = (section(f"{name}/{index}", state) for index in itertools.count())
        return tuple(map(typing.get_args(kind)[0].from_state, itertools.takewhile(bool, sections)))
    if issubclass(kind, Fitted):
        return kind.from_state(section(name, state))
    if kind is np.ndarray:
        return state[name]
    return unpack(state[name]) if kind is str else kind(state[name].item())
