"""Scored segments as the review page's rows, worst first."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from qe_tf.core.findings import Finding, Side
from qe_tf.core.prediction import Prediction
from qe_tf.core.schema import Schema
from qe_tf.core.segments import Segments
from qe_tf.outputs.json_records import SUSPECT
from qe_tf.outputs.review import marked_text, writing
from qe_tf.outputs.review.marked_text import Level, Mark
from qe_tf.text import tokens

# From this chance, a suspect word is more likely to be edited than not.
LIKELY = 0.5
_QUOTATION = re.compile("(?<=“)([^“”]+)(?=”)")


class Cell(NamedTuple):
    """One side of a segment."""

    side: Side
    html: Markup
    direction: str
    language: str


class Row(NamedTuple):
    """A segment as the page shows it.

    Attributes:
        position: Its place in the job, from 0.
        number: Its place in its file, from 1.
        id: The user's name for it, or "".
        decision: `skip`, `review` or `locked`; "" if it is not locked and none was asked for.
        interval: The lower and upper end, if the model gives them.
        p_over_limit: The chance that it is worse than the limit, if that decided.
        reasons: For each check that fired, why.
    """

    position: int
    file: str
    number: int
    id: str
    decision: str
    score: float
    interval: tuple[float, float] | None
    p_over_limit: float | None
    cells: list[Cell]
    reasons: dict[str, Markup]


class Scale:
    """Writes scores to a precision that suits the labels' range, and places them on it."""

    def __init__(self, schema: Schema) -> None:
        self._low, high = schema.label_range
        self._span = (high - self._low) or 1
        # Two decimals for HTER and for ratings out of 5, one for 100 points, none for 1,000.
        self._decimals = max(2 - math.floor(math.log10(2 * self._span) - 0.01), 0)

    def text(self, score: float) -> str:
        """The score as it is shown."""
        return f"{score:z,.{self._decimals}f}"

    def percent(self, score: float) -> int:
        """How far along the range the score lies, from 0 to 100."""
        return min(max(round(100 * (score - self._low) / self._span), 0), 100)


def worst_first(blocks: Sequence[tuple[Segments, Prediction]], sign: int) -> Iterator[Row]:
    """Every segment's row, made when it is asked for. Locked ones come last.

    Args:
        blocks: In the job's order, none of them empty.
        sign: Multiplies scores so that higher is worse.
    """
    places, badness = [], []
    counts: dict[str, int] = {}
    for segments, prediction in blocks:
        block = _Block(segments, prediction)
        for row, file in enumerate(block.files):
            counts[file] = counts.get(file, 0) + 1
            places.append((block, row, counts[file]))
        badness += np.where(block.locked, -np.inf, sign * prediction.score).tolist()
    for position in sorted(range(len(places)), key=badness.__getitem__, reverse=True):
        block, row, number = places[position]
        yield block.row(row, number, position)


class _Block:
    """Scored segments, with the columns that they lack filled in."""

    def __init__(self, segments: Segments, prediction: Prediction) -> None:
        self.segments, self.prediction = segments, prediction
        self.files = segments.files or [""] * len(segments)
        self.locked = segments.locked or [False] * len(segments)
        given: dict[Side, Sequence[str] | None] = {
            "src": segments.src_language,
            "mt": segments.tgt_language,
        }
        self.languages = {
            side: writing.language_codes(segments.text(side), codes)
            for side, codes in given.items()
            if side in segments.inputs
        }

    def row(self, row: int, number: int, position: int) -> Row:
        segments, prediction = self.segments, self.prediction
        is_locked = self.locked[row]
        findings = prediction.findings[row] if prediction.findings and not is_locked else []
        lower, upper, chances = prediction.lower, prediction.upper, prediction.p_over_limit
        return Row(
            position,
            self.files[row],
            number,
            segments.ids[row] if segments.ids else "",
            "locked" if is_locked else prediction.decision[row] if prediction.decision else "",
            float(prediction.score[row]),
            None if lower is None or upper is None else (float(lower[row]), float(upper[row])),
            None if chances is None or is_locked else float(chances[row]),
            [self._cell(side, row, findings) for side in self.languages],
            _reasons(findings),
        )

    def _cell(self, side: Side, row: int, findings: list[Finding]) -> Cell:
        segments, word_risk = self.segments, self.prediction.word_risk
        text = segments.text(side)[row]
        others, tags = (
            (segments.mt, segments.src_tags) if side == "src" else (segments.src, segments.mt_tags)
        )
        marks = [
            Mark(span.start, span.end, Level.FOUND)
            for finding in findings
            for span in finding.spans
            if span.side == side
        ]
        if side == "mt" and word_risk and not self.locked[row]:
            marks += _suspect_words(text, word_risk[row])
        return Cell(
            side,
            marked_text.render(text, marks, tags[row] if tags else ()),
            writing.direction(text, others[row] if others else ""),
            self.languages[side][row],
        )


def _suspect_words(text: str, risks: np.ndarray) -> list[Mark]:
    if not (risks >= SUSPECT).any():  # Most have none, and tokenising is the slowest step.
        return []
    return [
        Mark(token.start, token.end, Level.LIKELY if risk >= LIKELY else Level.SUSPECT)
        for token, risk in zip(tokens.with_offsets(text), risks.tolist(), strict=False)
        if risk >= SUSPECT
    ]


def _reasons(findings: list[Finding]) -> dict[str, Markup]:
    """Each check's messages. What they quote keeps its own direction."""
    reasons: dict[str, Markup] = {}
    for finding in findings:
        pieces = _QUOTATION.split(finding.message)
        pieces[1::2] = [
            Markup('<bdi dir="{}">{}</bdi>').format(writing.direction(quoted), quoted)
            for quoted in pieces[1::2]
        ]
        reasons[finding.check] = Markup(" ").join(
            [reasons.get(finding.check, ""), Markup().join(pieces)]
        )
    return reasons
