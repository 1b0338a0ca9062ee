"""Opens a table in whichever format its extension names."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING

from qe_tf.core.errors import DataError
from qe_tf.inputs import delimited, header, json_lines
from qe_tf.inputs.lines import TextFile
from qe_tf.inputs.tables import JSON_LINES, WORKBOOKS, Row, Table

if TYPE_CHECKING:
    from qe_tf.inputs.workbook import Sheet

OTHER_SPREADSHEETS = (".xls", ".xlsb", ".ods", ".numbers")


def open_table(path: Path, names: header.Names, sheet: str = "", encoding: str = "") -> Table:
    """The file's table. `names` tell its header from a title, and its sheet from the others."""
    suffix = path.suffix.lower()
    if suffix in OTHER_SPREADSHEETS:
        raise DataError(f"{path}: this kind of spreadsheet is not read; save it as xlsx or CSV")
    if suffix in WORKBOOKS:
        return _chosen_sheet(path, names, sheet)
    if suffix in JSON_LINES:
        return json_lines.read(path, encoding)
    return delimited.read(TextFile(path, encoding), names)


def _chosen_sheet(path: Path, names: header.Names, wanted: str) -> Table:
    from qe_tf.inputs import workbook

    sheets = workbook.sheets(path)
    allowed = [s for s in sheets if (s.name.lower() == wanted.lower() if wanted else s.visible)]
    tables = [table for sheet in allowed if (table := _sheet_table(path, sheet, names))]
    if not tables:
        missing = f"no rows on a sheet called {wanted!r}" if wanted else "no rows"
        listing = ", ".join(sheet.name for sheet in sheets)
        raise DataError(f"{path} has {missing}; its sheets are {listing}")
    most = max(names.count(table.header) for table in tables)
    # One known name may be chance, as on a sheet of notes. Two make a table of segments.
    usable = [table for table in tables if names.count(table.header) >= min(most, 2)]
    if most and len(usable) > 1:
        listing = ", ".join(table.sheet for table in usable)
        raise DataError(
            f"{path} has segments on several sheets ({listing}); choose one with --sheet"
        )
    return usable[0]


def _sheet_table(path: Path, sheet: "Sheet", names: header.Names) -> Table | None:
    rows = sheet.rows()
    if not (head := list(itertools.islice(rows, header.MAX_TITLE_ROWS))):
        return None
    head = _with_empty_rows(head)
    index = header.find([cells for _, cells in head], names)
    header_line, column_names = head[index]
    # A column without a name may still hold text.
    width = max(len(cells) for _, cells in head[index:])

    def padded(cells: list[str]) -> list[str]:
        return (cells + [""] * width)[:width]

    body = ((line, padded(cells)) for line, cells in itertools.chain(head[index + 1 :], rows))
    return Table(
        path, padded(column_names), header_line, body, sheet=sheet.name, remarks=sheet.remarks
    )


def _with_empty_rows(rows: list[Row]) -> list[Row]:
    """One empty row in each gap, for it sets a title apart from the header."""
    filled = rows[:1]
    for (previous, _), (line, cells) in itertools.pairwise(rows):
        filled += [(line - 1, []), (line, cells)] if line > previous + 1 else [(line, cells)]
    return filled
