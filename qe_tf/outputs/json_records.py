"""A scored segment as a JSON object, for JSON Lines and the service."""

import json
from typing import Any, TextIO

import numpy as np

from qe_tf.core.findings import Finding
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.outputs import predictions
from qe_tf.text import tokens

# A word is suspect from this chance of being edited.
SUSPECT = 0.3


def records(segments: Segments, prediction: Prediction) -> list[dict[str, Any]]:
    """One object for each segment, which `json.dumps` can write.

    Each has `predict`'s columns, with None for an empty number; any `id` and `file`; `src` and
    `mt`; the suspect `words`, as `{"text", "start", "end", "risk"}`; and the `findings`, as
    `{"check", "message", "spans": [{"side", "start", "end"}]}`. Offsets count the characters
    (code points) of that `src` or `mt`.
    """
    given = {"id": segments.ids, "file": segments.files, "src": segments.src, "mt": segments.mt}
    found = list(predictions.rows([(segments, prediction)]))
    for row, record in enumerate(found):
        record |= {name: column[row] for name, column in given.items() if column is not None}
        risks = prediction.word_risk[row] if prediction.word_risk else None
        record["words"] = [] if risks is None else _suspect_words(record["mt"], risks)
        record["findings"] = [
            *map(_finding, prediction.findings[row] if prediction.findings else ())
        ]
    return found


def write(blocks: predictions.Blocks, out: TextIO) -> None:
    """Writes each segment's record on a line of its own."""
    for segments, prediction in blocks:
        for record in records(segments, prediction):
            out.write(json.dumps(record, ensure_ascii=False) + "\n")


def _suspect_words(text: str, risks: np.ndarray) -> list[dict[str, Any]]:
    return [
        token._asdict() | {"risk": round(risk, 3)}
        for token, risk in zip(tokens.with_offsets(text), risks.tolist(), strict=False)
        if risk >= SUSPECT
    ]


def _finding(finding: Finding) -> dict[str, Any]:
    spans = [span._asdict() for span in finding.spans]
    return {"check": finding.check, "message": finding.message, "spans": spans}
