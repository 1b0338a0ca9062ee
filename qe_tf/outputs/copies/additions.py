"""What a copy gains: our columns' names, their values in each row, and the columns they replace."""

import dataclasses
import itertools
import math
import typing
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from qe_tf.core.prediction import OUTPUT_COLUMNS, Decision
from qe_tf.inputs import numbers
from qe_tf.inputs.tables import Table

_PREFIX = "qe_"

Value = float | str | None
Predictions = Iterator[Mapping[str, Value]]
Cell = TypeVar("Cell")


class Row(NamedTuple):
    """A row below the header: its line, its cells, and ours, which an empty row lacks."""

    line: int
    cells: list[str]
    added: Sequence[Value]


@dataclasses.dataclass(frozen=True)
class Copy:
    """A table with predictions, ready to be written once.

    Attributes:
        table: The user's table.
        names: Our columns' names, none of which is the name of a user's column.
        earlier: The positions of the columns that an earlier copy got, from 0.
        rows: Every row below the header.
    """

    table: Table
    names: list[str]
    earlier: list[int]
    rows: Iterator[Row]

    def joined(self, cells: Sequence[Cell], added: Sequence[Cell], blank: Cell) -> list[Cell]:
        """A row's cells with ours in place of the earlier ones, or else after the last column."""
        width = len(self.table.header)
        cells = [*cells, *[blank] * (width - len(cells))]
        start = min(self.earlier, default=width)
        rest = (cell for i, cell in enumerate(cells[start:], start) if i not in self.earlier)
        return [*cells[:start], *added, *rest]

    def plain_rows(self) -> Iterator[list[Value]]:
        """The header, then each segment's row, for a table in another format."""
        yield self.joined(self.table.header, self.names, None)
        for _, cells, added in self.rows:
            if self.table.is_data(cells):
                yield self.joined(cells, added, None)


def add(table: Table, predictions: Predictions) -> Copy:
    """Pairs a table with the output columns of each of its segments."""
    first = next(predictions)
    earlier = _earlier_columns(table)
    taken = {name.strip().lower() for i, name in enumerate(table.header) if i not in earlier}
    names = list(first)
    # The user's own columns are never overwritten, nor made ambiguous.
    while taken & set(names) or not (names[0].startswith(_PREFIX) or _only_we_write(names)):
        names = [_PREFIX + name for name in names]
    return Copy(table, names, earlier, _rows(table, names, itertools.chain([first], predictions)))


def _rows(table: Table, names: list[str], predictions: Predictions) -> Iterator[Row]:
    for line, cells in table.body:
        if table.is_data(cells):
            yield Row(line, cells, [*map(_value, next(predictions).values())])
        else:
            yield Row(line, cells, names if cells == table.header else ())
    if next(predictions, None) is not None:
        raise ValueError(f"{table.path} has fewer segments than predictions")


def _value(value: Value) -> Value:
    missing = value == "" or (isinstance(value, float) and not math.isfinite(value))
    return None if missing else value


def _only_we_write(names: Sequence[str]) -> bool:
    """Whether columns that start with a score are ours beyond doubt, and not a reviewer's."""
    if names[0].startswith(_PREFIX):
        return len(names) > 1
    signs = (
        {"lower", "upper"},
        {"warning", "deviation"},
        {"warning", "meaning"},
        {"label", "p_good"},
    )
    return any(sign <= set(names) for sign in signs)


def _may_be_ours(name: str, cells: Sequence[str]) -> bool:
    if name == "decision":
        return {*cells} <= {*typing.get_args(Decision)}
    return name != "meaning" or all(map(numbers.is_value, cells))


def _earlier_columns(table: Table) -> list[int]:
    """Those of the table's `own_columns` that stand as we wrote them: a score, then the rest.

    A doubtful column is no label, but nor is it deleted: a user may add a `decision` of their own.
    """
    runs: list[dict[str, int]] = []
    prefix, rank = None, 0
    for position in table.own_columns:
        name = table.header[position].strip()
        bare = name.replace(_PREFIX, "")
        place = OUTPUT_COLUMNS.index(bare) if bare in OUTPUT_COLUMNS else len(OUTPUT_COLUMNS)
        if bare == "score":
            runs.append({})
            prefix, rank = name.removesuffix(bare), place
        if name != f"{prefix}{bare}" or place < rank or name in runs[-1]:
            continue
        if _may_be_ours(bare, table.filled_cells(position)):
            runs[-1][name], rank = position, place
    return [position for run in runs if _only_we_write([*run]) for position in run.values()]
