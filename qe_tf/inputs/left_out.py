"""Which segments say nothing of a translation's quality, and so are not learned from."""

import collections
import logging

from qe_tf.core.errors import DataError
from qe_tf.inputs.records import NOT_EDITED, Record

_NO_TRANSLATION = "without a machine translation"
_log = logging.getLogger(__name__)


class NoSegmentsError(DataError):
    """A file is sound, but has no segment to use."""


def reason(
    record: Record, needs_translation: bool, needs_post_edit: bool, keeps_empty: bool
) -> str:
    """Why an export's segment is left out; "" if it is kept.

    Args:
        record: The segment, read for training.
        needs_translation: Whether its file gives machine translations, if not for every segment.
        needs_post_edit: Whether its label is, or will be, the HTER of its post-edit.
        keeps_empty: Whether an empty translation counts as the engine's output.
    """
    if "left_out" in record:
        return record["left_out"]
    texts = [record.get("src"), record.get("mt"), record.get("pe")]
    if not any(texts) and "" in texts:
        return "without text"
    if needs_translation and "mt" not in record:
        return _NO_TRANSLATION
    if not needs_post_edit or "pe" not in record:
        return ""
    if record["pe"] and not record.get("mt"):
        # An empty translation is real only where someone has scored it.
        return "" if keeps_empty or "labels" in record else _NO_TRANSLATION
    unchanged = record.get("unfinished") and record["pe"] == record.get("mt")
    return NOT_EDITED if unchanged or not record["pe"] else ""


def report(reasons: collections.Counter[str], name: str, needs_some: bool) -> None:
    """Logs the count for each reason, where "" counts those kept, of which it may need some."""
    summary = ", ".join(f"{count:,} {why}" for why, count in reasons.items() if why)
    if summary and needs_some and not reasons[""]:
        raise DataError(f"{name} has no segment with a label or a post-edit to use: {summary}")
    if summary:
        _log.warning("Left out of %s: %s. That leaves %s.", name, summary, f"{reasons['']:,}")
