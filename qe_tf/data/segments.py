"""What goes into a model."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from qe_tf.errors import DataError

INPUTS = ("src", "mt", "features")
TEXTS = ("src", "mt", "pe")
COLUMNS = (*TEXTS, "features", "labels", "ids", "groups", "warnings")
# Labels of the three-class task, in the order of their numbers 0, 1 and 2.
GRADES = ("bad", "ok", "good")
MAX_SEGMENT_CHARACTERS = 20_000


@dataclasses.dataclass(frozen=True, eq=False)
class Segments:
    """Parallel columns, one row a segment. Whatever is unknown is None.

    Attributes:
        src: Source text.
        mt: Machine translations.
        pe: Their post-edits.
        features: Numbers, [rows, columns].
        labels: What to predict, [rows].
        ids: The user's names for the rows.
        groups: The job or document of each row. Groups are held out whole.
        warnings: What a reader noticed and the text no longer shows, such as a lost inline tag.
        feature_names: The header of a feature file.
        higher_is_better: The labels' direction; None leaves it to be inferred.
    """

    src: Any = None
    mt: Any = None
    pe: Any = None
    features: Any = None
    labels: Any = None
    ids: Any = None
    groups: Any = None
    warnings: Any = None
    feature_names: Sequence[str] = ()
    higher_is_better: bool | None = None

    def __post_init__(self) -> None:
        for name, column in self.columns().items():
            if name in ("features", "labels"):
                column = _numbers(name, column, 2 if name == "features" else 1)
            elif name in TEXTS:
                column = _texts(name, column)
            else:
                column = list(map(str, column))
            object.__setattr__(self, name, column)
        lengths = {name: len(column) for name, column in self.columns().items()}
        if len(set(lengths.values())) > 1:
            counts = ", ".join(f"{count} {name}" for name, count in lengths.items())
            raise DataError(f"the columns differ in length: {counts}")

    def __len__(self) -> int:
        return len(next(iter(self.columns().values()), ()))

    def columns(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in COLUMNS if getattr(self, name) is not None}

    @property
    def inputs(self) -> tuple[str, ...]:
        """Those of the columns that are known before anyone edits."""
        return tuple(name for name in INPUTS if getattr(self, name) is not None)

    def replace(self, **changes: Any) -> Segments:
        return dataclasses.replace(self, **changes)

    def keep_inputs(self, inputs: Iterable[str]) -> Segments:
        return self.replace(**dict.fromkeys(set(INPUTS) - set(inputs)))

    def take(self, rows: Any) -> Segments:
        """The rows that a slice, a mask or an array of positions selects."""
        positions = np.arange(len(self))[rows]
        return self.replace(
            **{
                name: column[positions]
                if isinstance(column, np.ndarray)
                else [column[position] for position in positions]
                for name, column in self.columns().items()
            }
        )

    def digest(self) -> str:
        digest = hashlib.sha256(repr(self.higher_is_better).encode())
        for name, column in self.columns().items():
            numeric = isinstance(column, np.ndarray)
            digest.update(name.encode())
            digest.update(column.tobytes() if numeric else json.dumps(column).encode())
        return digest.hexdigest()


def concatenate(parts: Sequence[Segments]) -> Segments:
    """Joins sets end to end, keeping the columns that all of them have."""
    joined: dict[str, Any] = dict.fromkeys(COLUMNS)
    for name in COLUMNS:
        columns = [getattr(part, name) for part in parts]
        if all(isinstance(column, np.ndarray) for column in columns):
            joined[name] = np.concatenate(columns)
        elif all(column is not None for column in columns):
            joined[name] = [value for column in columns for value in column]
    return parts[0].replace(**joined)


def _numbers(name: str, column: Any, dimensions: int) -> np.ndarray:
    try:
        array = np.asarray(column, np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"{name} must be a regular array of numbers: {error}") from error
    if array.ndim != dimensions:
        raise DataError(f"{name} must have {dimensions} dimensions, but have shape {array.shape}")
    if not np.isfinite(array).all():
        row = np.argwhere(~np.isfinite(array))[0][0]
        raise DataError(f"{name}, row {row + 1}: not a finite number")
    return array


def _texts(name: str, column: Any) -> list[str]:
    if isinstance(column, str):
        raise DataError(f"{name} must be a list of segments, not one string")
    texts = list(column)
    for row, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise DataError(f"{name}, row {row}: {text!r} is not text")
        if len(text) > MAX_SEGMENT_CHARACTERS:
            raise DataError(
                f"{name}, row {row}: {len(text):,} characters; "
                f"the limit for a segment is {MAX_SEGMENT_CHARACTERS:,}"
            )
    return texts
