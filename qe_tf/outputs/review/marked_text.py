"""A segment's text as HTML: every character as typed, with its marks and inline tags.

All offsets count code points, and are used up here: a browser would count UTF-16 units.
"""

import bisect
import enum
import html
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex
from markupsafe import Markup

from qe_tf.checks.rules import markup
from qe_tf.core.segments import InlineTag

_GRAPHEME = regex.compile(r"\X")
_ENTITY = re.compile(r"&#?\w{1,30};")
# Characters that a browser would drop or show as nothing, and overrides of the text's direction.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\u202d\u202e]")
_RUN = re.compile(rb"(.)\1*", re.DOTALL)
_ELEMENT_NAME = re.compile(r"<(/?[\w:.-]+)")
_LONGEST_TAG_LABEL = 24
_TAG_KINDS = {"open": "opening tag", "close": "closing tag", "single": "tag"}


class Level(enum.IntEnum):
    """Why text is marked. Where marks overlap, the highest shows."""

    SUSPECT = 1
    LIKELY = 2
    FOUND = 3


class Mark(NamedTuple):
    """A mark on the characters `start:end`. An empty one is on the inline tags at `start`."""

    start: int
    end: int
    level: Level


def render(text: str, marks: Sequence[Mark] = (), tags: Sequence[InlineTag] = ()) -> Markup:
    """The HTML of one side of a segment. Its text content is `text`, and nothing more.

    Code is set apart, so that it reads from left to right inside text that does not.
    """
    levels = _levels(text, marks)
    # What goes before the character at an offset. At one offset, code closes before more opens.
    inserts: dict[int, str] = {}
    spans = _code_spans(text)
    for _, end in spans:
        inserts[end] = "</code>"
    faulty = {mark.start for mark in marks if mark.start == mark.end}
    for tag in tags:
        inserts[tag.offset] = inserts.get(tag.offset, "") + _chip(tag, tag.offset in faulty)
    for start, _ in spans:
        inserts[start] = inserts.get(start, "") + '<code dir="ltr">'
    parts, done = [], 0
    for offset in sorted(inserts):
        parts += [*_runs(text, levels, done, offset), inserts[offset]]
        done = offset
    return Markup("".join([*parts, *_runs(text, levels, done, len(text))]))


def _code_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each tag, placeholder, address and entity, in order, none in another."""
    found = [(tag.start, tag.end) for tag in markup.tags(text)]
    found += [piece[:2] for piece in markup.placeholders(text) + markup.addresses(text)]
    found += [match.span() for match in _ENTITY.finditer(text)]
    spans: list[tuple[int, int]] = []
    for start, end in sorted(found):
        if spans and start < spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    return spans


def _levels(text: str, marks: Sequence[Mark]) -> bytearray:
    """Each character's level, or 0. A mark never parts a letter from its accent, or an emoji."""
    levels = bytearray(len(text))
    if marks:
        edges = _grapheme_edges(text)
        for start, end, level in sorted(marks, key=lambda mark: mark.level):
            if start < end:
                start = edges[bisect.bisect_right(edges, start) - 1]
                end = edges[bisect.bisect_left(edges, end)]
                levels[start:end] = bytes([level]) * (end - start)
    return levels


def _grapheme_edges(text: str) -> Sequence[int]:
    if text.isascii():
        return range(len(text) + 1)
    return [0, *itertools.accumulate(map(len, _GRAPHEME.findall(text)))]


def _runs(text: str, levels: bytearray, start: int, end: int) -> Iterator[str]:
    for run in _RUN.finditer(levels, start, end):
        escaped = _UNSEEN.sub(_unseen, html.escape(text[run.start() : run.end()], quote=False))
        level = levels[run.start()]
        yield f'<mark class="{Level(level).name.lower()}">{escaped}</mark>' if level else escaped


def _unseen(match: re.Match[str]) -> str:
    code = f"U+{ord(match[0]):04X}"
    return f'<span class="unseen" data-label="{code}"><span hidden>{match[0]}</span></span>'


def _chip(tag: InlineTag, is_faulty: bool) -> str:
    """An export's tag. The style sheet shows its label, so that it is not copied or searched."""
    name = html.unescape(tag.name).strip()  # Some tools escape their codes twice.
    label = element[1] if (element := _ELEMENT_NAME.match(name)) else name
    if len(label) > _LONGEST_TAG_LABEL:
        label = f"{label[:_LONGEST_TAG_LABEL]}…"
    name, label = html.escape(name), html.escape(label)
    return (
        f'<span class="tag {tag.kind}{" found" * is_faulty}" title="{name}" role="img" '
        f'aria-label="{_TAG_KINDS[tag.kind]} {label}" data-label="{label}"></span>'
    )
