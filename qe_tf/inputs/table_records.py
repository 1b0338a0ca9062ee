"""A table's rows as records."""

import logging
import re
from collections.abc import Iterator
from typing import cast

from qe_tf.core.errors import DataError
from qe_tf.core.segments import TYPED
from qe_tf.inputs import content, languages, numbers
from qe_tf.inputs.columns import Columns
from qe_tf.inputs.records import FROM_MEMORY, LOCKED, UNLABELLED, Record
from qe_tf.inputs.tables import Rows, Table, unescaped
from qe_tf.inputs.unreadable import Unreadable

_TEXT_ROLES = ("src", "mt", "pe", "ids", "groups")
_MEMORY = re.compile(
    r"\b(tm|cm|ice|fuzzy|exact|memory|context|perfect|repetition)\b|propagat", re.IGNORECASE
)
_log = logging.getLogger(__name__)


def records(columns: Columns, rows: Rows) -> Iterator[Record]:
    """One record for each of `rows`, which come from the table of `columns`."""
    table, roles = columns.table, columns.roles
    texts = [(role, roles[role]) for role in _TEXT_ROLES if role in roles]
    typed = [(name, roles[role]) for role, name in TYPED.items() if role in roles]
    # Some programs drop a row's last cells if they are empty, which is safe for a lock or a note.
    needed = 1 + max((roles[role] for role in (*_TEXT_ROLES, "labels") if role in roles), default=0)
    width = len(table.header)
    is_our_copy = bool(table.own_columns) and not table.sheet
    labels = LabelColumn(table, roles["labels"]) if "labels" in roles else None
    in_header = _header_languages(columns)
    has_details = bool(roles.keys() - {*_TEXT_ROLES, "labels"})
    for line, cells in rows:
        place = table.place(line)
        if len(cells) < width:
            if len(cells) < needed:
                raise DataError(f"{place}: {len(cells)} cells under {width} column names")
            cells = cells + [""] * (width - len(cells))
        if table.sheet:
            for column in roles.values():
                check_readable(cells[column], place)
        as_typed = {name: cells[column] for name, column in typed}
        if is_our_copy:
            cells = [*map(unescaped, cells)]
        record = cast(Record, {role: cells[column].strip() for role, column in texts} | as_typed)
        record["place"] = place
        if in_header:
            record.update(in_header)
        if has_details:
            _add_details(record, {role: cells[column].strip() for role, column in roles.items()})
        if labels and "left_out" not in record:
            if cell := cells[roles["labels"]].strip():
                record["labels"] = labels.value(cell, place)
            else:
                record["left_out"] = UNLABELLED
        yield record
    if remarks := table.remarks():
        _log.info("In %s: %s.", table.path, "; ".join(remarks))


def check_readable(cell: str, place: str) -> None:
    """Refuses a workbook's error value, or a formula that was never calculated."""
    if isinstance(cell, Unreadable):
        raise DataError(f"{place}: {cell.reason}")


class LabelColumn:
    """Reads one column's numbers, or its named grades.

    Attributes:
        has_grades: Whether the column holds grades.
    """

    def __init__(self, table: Table, column: int) -> None:
        cells = table.filled_cells(column)
        self.has_grades = any(map(numbers.is_grade, cells))
        self._notation = numbers.Notation(cells)
        if table.sheet:  # A workbook stores numbers with a point, whatever it shows.
            self._notation.mark = self._notation.mark or "."

    def value(self, cell: str, place: str) -> float:
        """The cell's number. An error's message starts with `place`."""
        value = self._notation.number(cell, place)
        if self.has_grades != cell.isalpha():
            raise DataError(f"{place}: the column mixes grades and numbers, at {cell!r}")
        return value


def _header_languages(columns: Columns) -> Record:
    found = Record()
    if source := languages.of_header(columns.name("src")):
        found["src_language"] = source
    if target := languages.of_header(columns.name("mt")) or languages.of_header(columns.name("pe")):
        found["tgt_language"] = target
    return found


def _add_details(record: Record, cells: dict[str, str]) -> None:
    """Adds the languages, the lock and the origin, from a row's cells by role."""
    if "pair" in cells:
        record["src_language"], record["tgt_language"] = languages.pair(cells["pair"])
    if "src_language" in cells:
        record["src_language"] = languages.code(cells["src_language"])
    if "tgt_language" in cells:
        record["tgt_language"] = languages.code(cells["tgt_language"])
    if _MEMORY.search(cells.get("origin", "").replace("_", " ")):
        record["left_out"] = FROM_MEMORY
    if "locked" in cells:
        answer = cells["locked"].casefold()
        record["locked"] = answer in content.YES
        if record["locked"]:
            record["left_out"] = LOCKED
        elif answer and answer not in content.NO:
            raise DataError(
                f"{record['place']}: is a segment with {cells['locked']!r} locked? Write yes or "
                "no, or rename the column"
            )
