"""A scored segment as a JSON object, for JSON Lines and the service."""

import json
import re
from collections.abc import Mapping
from typing import Any, TextIO

import numpy as np

from qe_tf.core.findings import Finding
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import TYPED, Segments
from qe_tf.outputs import predictions
from qe_tf.text import tokens

# A word is suspect from this chance of being edited.
SUSPECT = 0.3
# JSON allows these in a string, but some programs end a line at them.
_LINE_BREAKS = re.compile("[\x85\u2028\u2029]")


def records(segments: Segments, prediction: Prediction) -> list[dict[str, Any]]:
    """One object for each segment, which `json.dumps` can write.

    Each has `predict`'s columns, with None for an empty number; any `id` and `file`; `src` and
    `mt`; the suspect `words`, as `{"text", "start", "end", "risk"}`; and the `findings`, as
    `{"check", "message", "spans": [{"side", "start", "end"}]}`. Offsets count the characters
    (code points) of that `src` or `mt`, which is the text as it was given.
    """
    names = {"id": segments.ids, "file": segments.files}
    found = list(predictions.rows([(segments, prediction)]))
    for row, record in enumerate(found):
        record |= {name: column[row] for name, column in names.items() if column}
        margins = dict.fromkeys(TYPED, 0)
        for side in TYPED:
            if getattr(segments, side):
                record[side], margins[side] = _as_typed(segments, side, row)
        record["words"] = []
        if segments.mt and prediction.word_risk and not (segments.locked and segments.locked[row]):
            record["words"] = _suspects(segments.mt[row], prediction.word_risk[row], margins["mt"])
        findings = prediction.findings[row] if prediction.findings else ()
        record["findings"] = [_finding(finding, margins) for finding in findings]
    return found


def write(blocks: predictions.Blocks, out: TextIO) -> None:
    """Writes each segment's record on a line of its own."""
    for segments, prediction in blocks:
        out.writelines(dumps(record) + "\n" for record in records(segments, prediction))


def dumps(record: Mapping[str, object]) -> str:
    """An object as one line of JSON Lines."""
    return _LINE_BREAKS.sub(lambda m: f"\\u{ord(m[0]):04x}", json.dumps(record, ensure_ascii=False))


def _as_typed(segments: Segments, side: str, row: int) -> tuple[str, int]:
    """One side of a segment as it was given, and where the text that was scored starts in it."""
    text, column = segments.text(side)[row], getattr(segments, TYPED[side])
    start = column[row].find(text) if column else -1
    return (text, 0) if start < 0 else (column[row], start)


def _suspects(text: str, risks: np.ndarray, margin: int) -> list[dict[str, Any]]:
    if not (risks >= SUSPECT).any():
        return []
    return [
        {"text": word, "start": margin + start, "end": margin + end, "risk": round(risk, 3)}
        for (word, start, end), risk in zip(tokens.with_offsets(text), risks.tolist(), strict=False)
        if risk >= SUSPECT
    ]


def _finding(finding: Finding, margins: Mapping[str, int]) -> dict[str, Any]:
    spans = [
        {"side": side, "start": margins[side] + start, "end": margins[side] + end}
        for side, start, end in finding.spans
    ]
    return {"check": finding.check, "message": finding.message, "spans": spans}
