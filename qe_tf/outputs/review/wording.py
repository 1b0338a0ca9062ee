"""What the review page says of its scores, decisions and warnings."""

from qe_tf.core import labels
from qe_tf.core.prediction import SkipRule
from qe_tf.core.schema import Schema
from qe_tf.estimator import Estimator

DECISIONS = {
    "review": "An editor should read it.",
    "skip": "It may go unedited, at the risk above.",
    "locked": "The file locks it, so it is not scored or checked.",
}
# The summary's counts, by the ending of their keys.
PARTS = {
    "_to_review": "To review",
    "_to_skip": "To skip",
    "_warned": "With a warning",
    "_locked": "Locked",
}
_WARNINGS = {
    "empty": "The translation is blank, or has no words.",
    "glossary": "A term is not translated as the glossary asks.",
    "meaning": "The translation may say something other than the source.",
    "numbers": "A number, sign, unit or currency is lost, added or changed.",
    "placeholders": "A variable or an address is lost, added or changed.",
    "repeated": "The translation repeats itself.",
    "tags": "A tag is lost, added, changed or out of order.",
    "truncated": "The translation seems to stop short.",
    "unfamiliar": "It is unlike the training data, so its score is less certain.",
    "unrelated": "It seems to translate another sentence.",
    "untranslated": "Text is left in the source language.",
}


def score(estimator: Estimator) -> str:
    """What a score is, and which end is the good one."""
    schema = estimator.schema
    good_end = f"{'Higher' if schema.higher_is_better else 'Lower'} is better."
    if not estimator.has_scale:
        return f"It only ranks segments, and does not measure editing. {good_end}"
    low, high = schema.label_range
    if labels.is_hter(schema.label_name):
        rewrite = labels.hter_scale(high)
        return f"The expected edit rate (HTER), from 0 for no edits to {rewrite} for a rewrite."
    ends = " to ".join(f"{round(end, 2):,.10g}" for end in (low, high))
    return f"An estimate of {_label(schema)}, which ran from {ends} in training. {good_end}"


def skipping(rule: SkipRule, schema: Schema, skipped: int) -> str:
    """What the limit and the risk promise or, if nothing can be skipped, why."""
    if not skipped:
        reason = rule.obstacle.rstrip(".") or "each has a warning, or too high a chance of a miss"
        return f"No segment can be skipped safely: {reason}."
    side = "below" if schema.higher_is_better else "above"
    return (
        f"Of the segments marked skip, at most {100 * rule.risk:g}% are expected to have "
        f"{_label(schema)} {side} {rule.limit:g}. One with a warning is never skipped."
    )


def warning(check: str, estimator: Estimator) -> str:
    """What a check's badge means; "" for a check from outside this package."""
    if check == "meaning" and not estimator.model.capabilities.judges_meaning:
        return f"{_WARNINGS[check]} Only candidates for skipping were checked."
    return _WARNINGS.get(check, "")


def chance(probability: float) -> str:
    """A percentage that is never rounded to a certainty."""
    percent = round(100 * probability)
    return {0: "under 1%", 100: "over 99%"}.get(percent, f"{percent}%")


def _label(schema: Schema) -> str:
    if labels.is_hter(schema.label_name):
        return "HTER"
    return f"“{schema.label_name}”" if schema.label_name else "a label"
