"""The checks that need no model. Each looks at one segment at a time."""

from typing import TYPE_CHECKING

from qe_tf.checks.protocol import Check, Findings
from qe_tf.checks.rules import empty, numbers, placeholders, repeated, tags, untranslated
from qe_tf.checks.rules.markup import without_markup
from qe_tf.core.errors import DataError
from qe_tf.core.findings import Finding
from qe_tf.core.segments import Segments

if TYPE_CHECKING:
    from qe_tf.checks.glossary import Glossary

__all__ = ["check", "without_markup"]

# The checks that compare a translation with its source, in the order of their warnings.
_COMPARISONS: tuple[Check, ...] = (
    untranslated.check,
    numbers.check,
    tags.check,
    placeholders.check,
    repeated.check,
)
_LOCKED = Finding("locked", "The segment is locked, so it was not checked.")


def check(segments: Segments, glossary: "Glossary | None" = None) -> Findings:
    """What the rule checks, and any glossary, find in each segment.

    A locked or empty segment gets that one finding. Without `src`, only `empty` applies,
    and a glossary is refused.
    """
    if glossary and segments.src is None:
        raise DataError("a glossary is checked against the source, which these segments lack")
    findings = [[] for _ in range(len(segments))] if segments.mt is None else empty.check(segments)
    for row, is_locked in enumerate(segments.locked or ()):
        if is_locked:
            findings[row] = [_LOCKED]
    if segments.src is not None and segments.mt is not None:
        rows = [row for row, found in enumerate(findings) if not found]
        rest = segments if len(rows) == len(segments) else segments.take(rows)
        for comparison in (*_COMPARISONS, glossary.check) if glossary else _COMPARISONS:
            for row, found in zip(rows, comparison(rest), strict=True):
                findings[row] += found
    return findings
