"""A translation into another language than the job's, which the encoder cannot see."""

import collections
from collections.abc import Sequence

from qe_tf.checks.protocol import Findings
from qe_tf.checks.rules import languages, without_markup
from qe_tf.checks.rules.pair import pairs
from qe_tf.core.findings import Finding
from qe_tf.core.segments import Segments
from qe_tf.models.general.findings import MEANING

# The identifier takes these for one another.
_SIMILAR = (
    {"id", "ms", "jv", "su"},
    {"bs", "hr", "sr"},
    {"da", "nb", "nn", "no"},
    {"es", "gl"},
    {"pt", "gl"},
    {"it", "co", "la"},
    {"hi", "bho", "mr", "ne", "sa"},
    {"tl", "fil", "ceb"},
    {"xh", "zu"},
    {"zh", "yue"},
)
# With no language given, a file's is the one that this share of at least this many rows have.
_USUAL_SHARE, _MIN_ROWS = 0.8, 10
# The identifier is often wrong, though sure, about a shorter text.
_MIN_BYTES = 30


def check(segments: Segments) -> Findings:
    """Finds the translations that are clearly in the wrong language.

    The right one is the segment's target language, or else that of nearly all its file. If neither
    is known, only the source's language is wrong.
    """
    rows = list(pairs(segments))
    found = [_language(pair.mt) for pair in rows]
    usual = _usual_languages(found, segments.files) if segments.files else [""] * len(rows)
    findings: Findings = []
    for pair, actual, of_file in zip(rows, found, usual, strict=True):
        given = languages.given(pair.tgt_language)
        if expected := given.language if given else of_file:
            is_wrong = actual and not _are_alike(actual, expected)
            message = f"The translation is in {_name(actual)}, not {_name(expected)}."
        else:
            is_wrong = actual and actual == _language(pair.src)
            message = f"The translation is in {_name(actual)}, as the source is."
        # A copy is another check's business, and may be a name or a quotation.
        findings.append([Finding(MEANING, message)] if is_wrong and pair.mt != pair.src else [])
    return findings


def _language(text: str) -> str:
    """Its code, or "" if that is not clear."""
    prose = without_markup(text)
    is_long = len(prose.encode(errors="replace")) >= _MIN_BYTES
    locale = languages.identified(prose) if is_long else None
    return locale.language if locale else ""


def _usual_languages(found: Sequence[str], files: Sequence[str]) -> list[str]:
    """For each row, the language of nearly all its file's translations, or ""."""
    counts = collections.defaultdict[str, collections.Counter[str]](collections.Counter)
    for language, file in zip(found, files, strict=True):
        if language:
            counts[file][language] += 1
    usual = {
        file: language
        for file, own in counts.items()
        for language, count in own.most_common(1)
        if count >= max(_MIN_ROWS, _USUAL_SHARE * own.total())
    }
    return [usual.get(file, "") for file in files]


def _are_alike(first: str, second: str) -> bool:
    return first == second or any({first, second} <= group for group in _SIMILAR)


def _name(code: str) -> str:
    locale = languages.given(code)
    return (locale and locale.english_name) or code
