"""Reads a table of terms: which columns hold them, in what language, and which rows count."""

import dataclasses
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from qe_tf.core.errors import DataError
from qe_tf.inputs import columns, content, formats, header, languages
from qe_tf.inputs.table_records import check_readable
from qe_tf.inputs.tables import Table

Side = Literal["source", "target", ""]
MAX_ROWS = 500_000
# Headers, as `header.plain` gives them, less any number and the word "term".
_NAMES = {
    "source": "source src sourcetext original headword",
    "target": "target targets tgt trg targettext translation translations approvedtranslation "
    "preferredtranslation allowedtranslation allowedtranslations approved preferred allowed",
    "alternative": "alternative alternatives alternate alt alternativetranslation targetalt "
    "alternativetranslations alternativetarget synonym synonyms variant variants alsoallowed",
    "keep": "dnt donottranslate donttranslate notranslate nontranslatable untranslatable keep",
    "translate": "translate translatable",
    "forbidden": "forbidden deprecated donotuse banned",
    "source language": columns.ROLES["src_language"].names,
    "target language": f"{columns.ROLES['tgt_language'].names} language lang locale",
    "remark": "status usage type category comment comments note notes remark remarks definition "
    "description context example pos partofspeech domain",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
_ROLE_WORD = re.compile(r"source|target|translation|terms?|synonyms?|\d+$", re.IGNORECASE)
_SAYS_KEEP = re.compile(
    r"\W*(dnt\b|(do[ _-]?not|don['’]?t|no|non|un)[ _-]?translat(e|able)\b)", re.IGNORECASE
)
_SAYS_FORBIDDEN = re.compile(
    r"(forbidden|deprecated|rejected|obsolete|banned|superseded|notrecommended|donotuse)(term.*)?"
)
# What people write in a cell that they mean to be empty.
_BLANKS = ("-", "–", "—", "?", "n/a", "tbd")
_HEADERS = "head its columns `source` and `target`, or with their languages, such as `en` and `de`"
_log = logging.getLogger(__name__)


class Heading(NamedTuple):
    """What a column of terms is headed with: a side, a language's BCP 47 code, or both."""

    side: Side
    language: str


class Row(NamedTuple):
    """One concept.

    Attributes:
        cells: Its filled cells. Those under the same heading are joined by line feeds.
        is_kept: Whether it is marked as not to be translated.
    """

    cells: dict[Heading, str]
    is_kept: bool


def read(path: Path, sheet: str = "", encoding: str = "") -> list[Row]:
    """The rows that hold a term. It logs how it read them, and raises DataError if in doubt."""
    table = formats.open_table(path, _Names(()), sheet, encoding)
    layout = _Layout.of(table)
    rows = [] if layout.has_header else [layout.row(table.header, table.place(table.header_line))]
    for line, cells in table.rows:
        if len(rows) == MAX_ROWS:
            raise DataError(f"{path} has more than {MAX_ROWS:,} terms, which is the limit")
        rows.append(layout.row(cells, table.place(line)))
    rows = [row for row in rows if row.cells]
    headings = {heading for row in rows for heading in row.cells}
    # With a mark for it, or with more languages, a blank means that none has been chosen yet.
    if len(headings) <= 2 and not layout.marks_kept and not any(row.is_kept for row in rows):
        rows = [Row(row.cells, len(row.cells) == 1) for row in rows]
    if not (usable := [row for row in rows if row.is_kept or len(row.cells) > 1]):
        raise DataError(f"{path} has no terms with a translation, or marked as not to have one")
    counts = f"Terms: {len(usable):,}; marked to be kept: {sum(r.is_kept for r in usable):,}"
    if len(usable) < len(rows):
        counts += f"; left out for want of a translation: {len(rows) - len(usable):,}"
    _log.info("Reading the glossary %s: %s. %s.", table, layout, counts)
    return usable


def _role(name: str) -> str:
    """A key of `_NAMES`, or "term" for a bare `Term`, or ""."""
    plain = header.plain(name).rstrip("0123456789")
    bare = re.sub("terms?", "", plain)
    return "term" if plain and not bare else _ROLES.get(bare, "")


def _language(name: str) -> str:
    """The language in the likes of `de`, `Source (English)` and `term_de`; or ""."""
    if _role(name):
        return languages.of_header(name)
    return languages.of_header(name) or languages.code(_ROLE_WORD.sub("", name).strip(" _-:."))


class _Names(header.Names):
    def count(self, cells: Sequence[str]) -> int:
        return sum(bool(_role(cell) or _language(cell)) for cell in set(cells))


@dataclasses.dataclass(frozen=True)
class _Layout:
    """A table's columns of terms by position, and every column's role."""

    table: Table
    headings: dict[int, Heading]
    roles: list[str]
    has_header: bool = True

    @classmethod
    def of(cls, table: Table) -> "_Layout":
        roles = [*map(_role, table.header)]
        headings = _headings(table, roles)
        unknown = [
            column
            for column, role in enumerate(roles)
            if not role and column not in headings and _holds_terms(table, column)
        ]
        if len(headings) == len(unknown) == 1:  # The other column is the other side.
            (heading,) = headings.values()
            side: Side = "source" if heading.side == "target" else "target"
            headings[unknown[0]] = Heading(side if heading.side else "", "")
        elif not headings and len(roles) == len(unknown) == 2 and table.header_line == 1:
            headings = {0: Heading("source", ""), 1: Heading("target", "")}
            return cls(table, headings, roles, has_header=False)
        elif not headings and "keep" in roles and not unknown:  # A list of names.
            headings[roles.index("keep")] = Heading("source", "")
        if all(h.side == "target" for h in headings.values()) or (len(headings) == 1 and unknown):
            found = columns.listing(table, range(len(roles)))
            raise DataError(f"{table.path} is not a glossary: it starts with {found}; {_HEADERS}")
        return cls(table, dict(sorted(headings.items())), roles)

    @property
    def marks_kept(self) -> bool:
        """Whether a column says which terms are not to be translated."""
        others = (role for column, role in enumerate(self.roles) if column not in self.headings)
        return not {"keep", "translate"}.isdisjoint(others)

    def row(self, cells: list[str], place: str) -> Row:
        """The terms of one row; none if it is marked as not to be used."""
        others = [
            (role, cell.strip())
            for column, (role, cell) in enumerate(zip(self.roles, cells, strict=False))
            if column not in self.headings and cell.strip()
        ]
        if any(_forbids(role, cell) for role, cell in others):
            return Row({}, False)
        is_kept = any(_keeps(role, cell, place) for role, cell in others)
        terms: dict[Heading, str] = {}
        for column, heading in self.headings.items():
            cell = cells[column] if column < len(cells) else ""
            check_readable(cell, place)
            if cell.startswith('["'):  # A list in JSON.
                cell = cell.strip("[]").replace('", "', "\n")
            if terms and _SAYS_KEEP.match(cell) and not _SAYS_KEEP.match("".join(terms.values())):
                is_kept = True
            elif cell.strip() and cell.strip().lower() not in _BLANKS:
                heading = _with_language(heading, dict(others), place)
                terms[heading] = f"{terms.get(heading, '')}\n{cell}".strip()
        return Row(terms, is_kept)

    def __str__(self) -> str:
        if not self.has_header:
            return "it has no known header, so the source is first and the target second"
        taken = ", ".join(
            f"{' '.join(filter(None, heading)) or 'terms'} {columns.listing(self.table, [column])}"
            for column, heading in self.headings.items()
        )
        unread = [c for c, role in enumerate(self.roles) if not role and c not in self.headings]
        return f"{taken}. Not read: {columns.listing(self.table, unread)}" if unread else taken


def _holds_terms(table: Table, column: int) -> bool:
    """False for a column of numbers, ids or ticks, or one with neither a name nor cells."""
    if not table.filled_cells(column):
        return bool(table.header[column].strip())
    is_id = header.plain(table.header[column]) in ("id", "no", "key")
    return content.holds_words(table, column) and not (
        is_id and content.holds_identifiers(table, column)
    )


def _headings(table: Table, roles: list[str]) -> dict[int, Heading]:
    """The columns whose names say that they hold terms."""
    found: dict[int, Heading] = {}
    for column, (name, role) in enumerate(zip(table.header, roles, strict=True)):
        language = _language(name)
        if role == "source" or (role == "term" and not language and "source" not in roles):
            found[column] = Heading("source", language)
        elif role == "target":
            found[column] = Heading("target", language)
        elif role == "alternative" and found and not language:  # They follow what they vary.
            found[column] = found[max(found)]
        elif language and role in ("", "term", "alternative") and _holds_terms(table, column):
            found[column] = Heading("", language)
    named = [heading for heading in found.values() if not heading.side]
    if "term" in roles and "source" in roles and len(found) > 1 and not named:
        # Beside `Term`, `Source` says where the term was found.
        found[roles.index("term")] = found.pop(roles.index("source"))
    return found


def _with_language(heading: Heading, others: dict[str, str], place: str) -> Heading:
    """The heading, with the language that the row gives for its side, if it gives one."""
    if not (cell := others.get(f"{heading.side} language")):
        return heading
    if not (code := languages.code(cell)):
        raise DataError(f"{place}: {cell!r} is not a known language; give a code such as pt-BR")
    return Heading(heading.side, code)


def _forbids(role: str, cell: str) -> bool:
    if role == "forbidden":
        return cell.casefold() in content.YES
    return role == "remark" and bool(_SAYS_FORBIDDEN.fullmatch(header.plain(cell)))


def _keeps(role: str, cell: str, place: str) -> bool:
    if _SAYS_KEEP.match(cell):
        return True
    if role not in ("keep", "translate"):
        return False
    if cell.casefold() not in content.YES | content.NO:
        raise DataError(f"{place}: does {cell!r} mean that the term is kept? Write yes or no")
    return (cell.casefold() in content.YES) == (role == "keep")
