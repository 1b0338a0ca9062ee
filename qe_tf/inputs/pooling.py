"""Several files' segments as one set, where not all have the same columns."""

import collections
import logging
from collections.abc import Mapping, Sequence

from qe_tf.core import labels
from qe_tf.core.errors import DataError
from qe_tf.core.segments import DESCRIPTIONS, INPUTS, TYPED, Segments, concatenate
from qe_tf.inputs.header import plain
from qe_tf.text import hter

# What a file means by saying nothing.
_UNSTATED = {"locked": False, "src_tags": (), "mt_tags": (), "src_language": "", "tgt_language": ""}
_log = logging.getLogger(__name__)


def joined(parts: Mapping[str, Segments], use: Sequence[str] = ()) -> Segments:
    """The files' segments end to end. Raises DataError if only some have an input in `use`."""
    for name in use or INPUTS:
        lacking = [file for file, part in parts.items() if name not in part.inputs]
        if 0 < len(lacking) < len(parts):
            raise DataError(
                f"{lacking[0]} has no {DESCRIPTIONS[name]}, which other files have. Name its "
                f"column with --{name}_column, or give --use=mt to go without sources in all"
            )
    return concatenated([*parts.values()])


def concatenated(parts: Sequence[Segments]) -> Segments:
    """Sets end to end, with the locks, tags and languages that only some of them state."""
    present = {name for part in parts for name in part.columns()}
    return concatenate([_filled(part, present) for part in parts])


def for_training(parts: Mapping[str, Segments], use: Sequence[str] = ()) -> Segments:
    """As `joined`, for files with one kind of label. Post-edits stand for HTER."""
    if bare := [file for file, part in parts.items() if part.labels is None and part.pe is None]:
        raise DataError(
            f"{bare[0]} has no post-edits or labels. Name their column with --pe_column or "
            "--label_column, or move the file away"
        )
    if any(part.labels is not None for part in parts.values()):
        parts = {file: hter.labelled(part) for file, part in parts.items()}
        _check_labels_alike(parts)
    unedited = [file for file, part in parts.items() if part.pe is None]
    if 0 < len(unedited) < len(parts):
        _log.warning("%s has no post-edits, so only the files' labels are used.", unedited[0])
    segments = joined(parts, use)
    if len(pairs := language_pairs(segments)) > 1:
        listing = ", ".join(f"{pair} ({count:,})" for pair, count in pairs.most_common())
        _log.warning("The files have segments of several language pairs: %s.", listing)
    return segments


def language_pairs(segments: Segments) -> collections.Counter[str]:
    """How many segments are of each pair, such as `en-de`, of those that state both languages."""
    codes = zip(segments.src_language or (), segments.tgt_language or (), strict=False)
    pairs: collections.Counter[str] = collections.Counter()
    for pair, count in collections.Counter(codes).items():
        if all(pair):
            pairs["-".join(code.partition("-")[0].lower() for code in pair)] += count
    return pairs


def _filled(part: Segments, present: set[str]) -> Segments:
    if not (missing := present - part.columns().keys()):
        return part
    columns = {name: [value] * len(part) for name, value in _UNSTATED.items()}
    columns |= {typed: getattr(part, side) for side, typed in TYPED.items()}
    return part.replace(**{name: columns[name] for name in missing & columns.keys()})


def _check_labels_alike(parts: Mapping[str, Segments]) -> None:
    def kind(part: Segments) -> tuple[str, float | None]:
        return plain(part.label_name), labels.unit_seconds(part.label_name)

    first, *others = parts
    for other in others:
        if kind(parts[other]) != kind(parts[first]):
            raise DataError(
                f"the labels of {first} are {parts[first].label_name!r}, but those of {other} are "
                f"{parts[other].label_name!r}. Choose one column with --label_column, or give "
                "--label_column=none to learn from post-edits"
            )
    highest = {file: part.gold.max() for file, part in parts.items()}
    fractions = [file for file, value in highest.items() if 0 < value <= 1]
    percentages = [file for file, value in highest.items() if labels.hter_scale(value) > 1]
    if labels.is_hter(parts[first].label_name) and fractions and percentages:
        raise DataError(
            f"HTER runs to 1 in {fractions[0]}, but to 100 in {percentages[0]}; use one scale"
        )
