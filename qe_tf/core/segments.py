"""What goes into a model."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from qe_tf.core.errors import DataError

INPUTS = ("src", "mt", "features")
TEXTS = ("src", "mt", "pe")
LANGUAGES = ("src_language", "tgt_language")
TYPED = {"src": "typed_src", "mt": "typed_mt"}
COLUMNS = (
    *TEXTS,
    *TYPED.values(),
    *("features", "labels", "ids", "groups", "files", "locked", "src_tags", "mt_tags"),
    *(*LANGUAGES, "clusters"),
)
DESCRIPTIONS = {
    "src": "source text",
    "mt": "translations",
    "pe": "post-edits",
    "features": "features",
    "labels": "labels",
}
MAX_SEGMENT_CHARACTERS = 20_000


class InlineTag(NamedTuple):
    """An export's inline tag, which its reader took out of the text.

    Attributes:
        offset: How many characters of the text stand before it.
        kind: Whether it opens a pair, closes one, or stands alone.
        name: Equal for a source's tag and its counterpart in the translation.
    """

    offset: int
    kind: Literal["open", "close", "single"]
    name: str


@dataclasses.dataclass(frozen=True, eq=False)
class Segments:
    """Parallel columns, one row a segment. Whatever is unknown is None.

    A column may be given as any sequence, such as a pandas Series. It is checked and converted.

    Attributes:
        src: Source text.
        mt: Machine translations.
        pe: Their post-edits.
        features: Numbers, [rows, columns].
        labels: What to predict, [rows].
        ids: The user's names for the rows.
        groups: The job or document of each row. Groups are held out whole.
        files: The name of each row's file, within its job.
        locked: Whether each row is marked as not to be translated or edited.
        typed_src: Each source as its file has it, with the spaces that the reader trimmed.
        typed_mt: The same for the translations.
        src_tags: Each source's inline tags, in order.
        mt_tags: Each translation's inline tags, in order.
        src_language: Each source's BCP 47 code, or "" where unknown. One string covers all rows.
        tgt_language: The same for the translations.
        clusters: A number for each row, shared by near-duplicates. Training finds them once.
        feature_names: The feature columns' names, if they have any.
        label_name: What the labels are, such as `hter` or the name of their column.
        higher_is_better: The labels' direction; None if it is not known.
    """

    src: Sequence[str] | None = None
    mt: Sequence[str] | None = None
    pe: Sequence[str] | None = None
    features: np.ndarray | None = None
    labels: np.ndarray | None = None
    ids: Sequence[str] | None = None
    groups: Sequence[str] | None = None
    _: dataclasses.KW_ONLY
    files: Sequence[str] | None = None
    locked: Sequence[bool] | None = None
    typed_src: Sequence[str] | None = None
    typed_mt: Sequence[str] | None = None
    src_tags: Sequence[Sequence[InlineTag]] | None = None
    mt_tags: Sequence[Sequence[InlineTag]] | None = None
    src_language: Sequence[str] | None = None
    tgt_language: Sequence[str] | None = None
    clusters: np.ndarray | None = None
    feature_names: Sequence[str] = ()
    label_name: str = ""
    higher_is_better: bool | None = None

    def __post_init__(self) -> None:
        for name, column in self.columns().items():
            if name in LANGUAGES and isinstance(column, str):
                column = [column] * len(self)
            object.__setattr__(self, name, _converted(name, column))
        lengths = {name: len(column) for name, column in self.columns().items()}
        if len(set(lengths.values())) > 1:
            counts = ", ".join(f"{count} {name}" for name, count in lengths.items())
            raise DataError(f"the columns differ in length: {counts}")

    def __len__(self) -> int:
        return len(next(iter(self.columns().values()), ()))

    def columns(self) -> dict[str, Any]:
        """The columns that are known, by name."""
        return {name: getattr(self, name) for name in COLUMNS if getattr(self, name) is not None}

    @property
    def inputs(self) -> tuple[str, ...]:
        """Those of `src`, `mt` and `features` that are known."""
        return tuple(name for name in INPUTS if getattr(self, name) is not None)

    @property
    def first_file(self) -> str:
        """The name of the first row's file; "" if it is not known."""
        return self.files[0] if self.files else ""

    def text(self, side: str) -> list[str]:
        """The column `src`, `mt` or `pe`. Raises DataError if it is not known."""
        return self._required(side)

    @property
    def feature_matrix(self) -> np.ndarray:
        """`features`, [rows, columns]. Raises DataError if they are not known."""
        return self._required("features")

    @property
    def gold(self) -> np.ndarray:
        """`labels`, [rows]. Raises DataError if they are not known."""
        return self._required("labels")

    def _required(self, name: str) -> Any:
        if (column := getattr(self, name)) is None:
            raise DataError(f"this needs {DESCRIPTIONS[name]}, which these segments do not have")
        return column

    def replace(self, **changes: Any) -> Segments:
        """A copy with some attributes changed."""
        return dataclasses.replace(self, **changes)

    def keep_inputs(self, inputs: Iterable[str]) -> Segments:
        """A copy without the inputs that are not named."""
        return self.replace(**dict.fromkeys(set(INPUTS) - set(inputs)))

    def take(self, rows: slice | np.ndarray | Sequence[int]) -> Segments:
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

    def rows_by_file(self) -> dict[str, list[int]]:
        """The rows' positions under their `files`, or under "" if they have none."""
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(self.files or [""] * len(self)):
            rows.setdefault(name, []).append(row)
        return rows

    def digest(self) -> str:
        """A checksum of the columns and the labels' direction."""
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


def _converted(name: str, column: Any) -> Any:
    if name in ("features", "labels"):
        return _numbers(name, column, 2 if name == "features" else 1)
    if name == "clusters":
        return np.asarray(column, np.int64)
    # Looping over these would give letters, keys or column names in place of the rows.
    if isinstance(column, str | bytes | dict | set) or getattr(column, "ndim", 1) != 1:
        raise DataError(
            f"{name} must be one column, with a value for each segment, but is a "
            f"{type(column).__name__}. From a DataFrame, take df['name'], not df[['name']]"
        )
    if name in TEXTS:
        return _texts(name, list(column))
    if name in ("src_tags", "mt_tags"):
        return list(column)
    return list(map(bool if name == "locked" else str, column))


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


def _texts(name: str, texts: list[Any]) -> list[str]:
    for row, text in enumerate(texts, 1):
        if not isinstance(text, str):
            raise DataError(f"{name}, row {row}: {text!r} is not text")
        if len(text) > MAX_SEGMENT_CHARACTERS:
            raise DataError(
                f"{name}, row {row}: {len(text):,} characters; "
                f"the limit for a segment is {MAX_SEGMENT_CHARACTERS:,}"
            )
    return texts
