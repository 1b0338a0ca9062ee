"""A table of terms, and which of its columns apply to a segment."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from qe_tf.checks.glossary import table
from qe_tf.checks.glossary.direction import Direction
from qe_tf.checks.glossary.table import Heading, Row
from qe_tf.checks.protocol import Findings
from qe_tf.checks.rules import languages
from qe_tf.checks.rules.pair import Pair, pairs
from qe_tf.core.errors import DataError
from qe_tf.core.findings import Finding
from qe_tf.core.segments import Segments
from qe_tf.inputs.languages import includes

_SOURCE, _TARGET = Heading("source", ""), Heading("target", "")


class Glossary:
    """A team's terms, each with its allowed translations. Threads may share it."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        headings = dict.fromkeys(heading for row in rows for heading in row.cells)
        self._sources = [heading for heading in headings if heading.side != "target"]
        self._targets = [heading for heading in headings if heading.side != "source"]
        if all(row.is_kept for row in rows):  # Names alone suit any languages.
            self._sources, self._targets = [_SOURCE], [_TARGET]
        self._directions: dict[tuple[Heading, Heading], Direction] = {}

    @classmethod
    def read(cls, path: str | os.PathLike[str], *, sheet: str = "", encoding: str = "") -> Self:
        """Opens a CSV, TSV, xlsx or JSON Lines table of terms.

        Args:
            path: Its columns are headed `source` and `target`, or by language.
            sheet: The worksheet to read, if several hold terms.
            encoding: The code page of a text file that is not Unicode.
        """
        return cls(table.read(Path(path), sheet, encoding))

    @classmethod
    def of(cls, terms: Iterable[tuple[str, str]]) -> Self:
        """A glossary of pairs of a term and its translation, which is "" if the term is kept."""
        return cls([Row({_SOURCE: src, _TARGET: tgt}, not tgt.strip()) for src, tgt in terms])

    def check(self, segments: Segments) -> Findings:
        """For each segment, a finding for each of its source's terms that the translation lacks.

        Raises DataError if the columns are headed by language, and a segment's are not among them.
        """
        return [self._check(pair) for pair in pairs(segments)]

    def _check(self, pair: Pair) -> list[Finding]:
        readings = [(d, d.find(pair)) for d in map(self._direction, self._headings(pair))]
        if not readings:
            return []
        direction, matches = max(readings, key=lambda reading: len(reading[1]))
        return direction.check(pair, matches) if matches else []

    def _direction(self, headings: tuple[Heading, Heading]) -> Direction:
        if headings not in self._directions:
            self._directions[headings] = Direction(self._rows, *headings)
        return self._directions[headings]

    def _headings(self, pair: Pair) -> list[tuple[Heading, Heading]]:
        """The source and target columns to try. Two languages may leave the direction open."""
        sources = _in_language(self._sources, pair.src_language, "source")
        targets = _in_language(self._targets, pair.tgt_language, "target")
        found = [(source, target) for source in sources for target in targets if source != target]
        if len(found) > len({source for source, _ in found}):
            raise DataError(
                f"the glossary has translations into {_listing(targets)}; "
                "choose one with --tgt_language"
            )
        return _likeliest(found, pair) if len(found) > 1 else found


def _likeliest(found: list[tuple[Heading, Heading]], pair: Pair) -> list[tuple[Heading, Heading]]:
    """The directions that agree best with guesses at the two sides' languages."""
    src, mt = (_primary(str(languages.likeliest(text) or "")) for text in (pair.src, pair.mt))
    votes = [(_primary(a.language) == src) + (_primary(b.language) == mt) for a, b in found]
    return [headings for headings, vote in zip(found, votes, strict=True) if vote == max(votes)]


def _in_language(headings: list[Heading], code: str, side: str) -> list[Heading]:
    """The headings that suit a language best; all of them if it is not known."""
    if not code:
        return headings
    tiers = (
        [h for h in headings if includes(h.language, code) and includes(code, h.language)],
        [h for h in headings if h.language and includes(h.language, code)],
        [h for h in headings if _primary(h.language) == _primary(code)],
        [h for h in headings if not h.language],
    )
    if not any(tiers):
        raise DataError(f"the glossary has no {side} terms in {code}, only in {_listing(headings)}")
    return next(filter(None, tiers))


def _primary(code: str) -> str:
    """The language without its script or region. Norwegian has two codes."""
    locale = languages.given(code)
    language = locale.language if locale else code
    return "nb" if language == "no" else language


def _listing(headings: list[Heading]) -> str:
    return ", ".join(heading.language or "an unnamed language" for heading in headings)
