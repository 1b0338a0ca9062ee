"""Fills the review page's template."""

from pathlib import Path
from typing import Any, TextIO

from markupsafe import Markup

from qe_tf.core.errors import DataError
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.estimator import Estimator
from qe_tf.outputs import pages
from qe_tf.outputs.json_records import SUSPECT
from qe_tf.outputs.predictions import Blocks
from qe_tf.outputs.review import rows, wording
from qe_tf.outputs.summary import Summary

_TEMPLATES = Path(__file__).parents[1] / "templates"
_DECISIONS = {"review": "_to_review", "skip": "_to_skip", "locked": "_locked"}


def write(blocks: Blocks, out: TextIO, estimator: Estimator, coverage: float) -> None:
    """Writes the page for the blocks, which `estimator` scored with intervals of this coverage."""
    sign = estimator.schema.sign  # Raises before anything is scored, if there is no direction.
    scored = [(segments, prediction) for segments, prediction in blocks if len(segments)]
    if not scored:
        raise DataError("there are no segments to show on a review page")
    rules = [prediction.skip_rule for _, prediction in scored if prediction.skip_rule]
    rule = max(rules, key=lambda rule: bool(rule.obstacle), default=None)
    summary = Summary(estimator, coverage)
    for segments, prediction in scored:
        summary.add(segments, prediction)
    calibrator = estimator.calibrators.get(estimator.schema.input_set(scored[0][0]))
    script = (_TEMPLATES / "review.js").read_text(encoding="utf-8")
    pages.write(
        _TEMPLATES / "review.html",
        out,
        **_counts(summary),
        **_contents(scored),
        rows=rows.worst_first(scored, sign),
        estimator=estimator,
        coverage=coverage,
        rule=rule,
        is_unreliable=calibrator and not calibrator.beats_mean,
        levels={"suspect": SUSPECT, "likely": rows.LIKELY},
        scale=rows.Scale(estimator.schema),
        wording=wording,
        script=Markup(script),
        script_hash=pages.script_hash(script),
    )


def _counts(summary: Summary) -> dict[str, Any]:
    """The summary's `files` and `total`, and which of their counts the page shows."""
    counts = summary.to_dict()
    total = counts["total"]
    parts = {part: name for part, name in wording.PARTS.items() if f"segments{part}" in total}
    if not total["segments_locked"]:
        del parts["_locked"]
    return {
        "files": counts["files"],
        "total": total,
        "parts": parts,
        "decisions": {
            name: total[f"segments{part}"] for name, part in _DECISIONS.items() if part in parts
        },
        "file_numbers": {file["file"]: number for number, file in enumerate(counts["files"], 1)},
    }


def _contents(scored: list[tuple[Segments, Prediction]]) -> dict[str, Any]:
    """What the rows hold, so that the page explains that and no more."""
    inputs = {name for segments, _ in scored for name in segments.inputs}
    tags = (side for segments, _ in scored for side in (segments.src_tags, segments.mt_tags))
    return {
        "sides": [side for side in ("src", "mt") if side in inputs],
        "has_tags": any(any(side or ()) for side in tags),
        "marks_words": any(prediction.word_risk for _, prediction in scored),
    }
