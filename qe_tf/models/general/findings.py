"""The ready-made model's judgements of meaning, as findings that mark the words concerned."""

from collections.abc import Sequence

import numpy as np

from qe_tf.core.findings import Finding, Side, Span
from qe_tf.core.segments import Segments
from qe_tf.models.general.judge import Judgement
from qe_tf.text import tokens

MEANING = "meaning"
WARNS_FROM = 0.5
# A word is marked if its risk is this share of the riskiest word's, and above a floor.
_SHARE_OF_HIGHEST, _MIN_RISK = 0.35, 0.02
_MAX_QUOTED = 3


def of_segments(
    segments: Segments, judged: Sequence[Judgement]
) -> tuple[np.ndarray, list[list[Finding]]]:
    """A prediction's `meaning` and `meaning_findings`, from a judgement of each segment."""
    pairs = zip(segments.text("src"), segments.text("mt"), judged, strict=True)
    return np.array([judgement.meaning for judgement in judged]), [_of_pair(*p) for p in pairs]


def _of_pair(src: str, mt: str, judgement: Judgement) -> list[Finding]:
    """One finding if the pair's meanings seem to differ, and otherwise none."""
    if judgement.meaning < WARNS_FROM:
        return []
    highest = max(judgement.src_errors.max(initial=0), judgement.mt_errors.max(initial=0))
    floor = max(_SHARE_OF_HIGHEST * highest, _MIN_RISK)
    in_src = _spans("src", src, judgement.src_errors >= floor)
    in_mt = _spans("mt", mt, judgement.mt_errors >= floor)
    if in_src and in_mt:
        message = f"{_quoted(mt, in_mt)} may not mean {_quoted(src, in_src)}."
    elif in_src:
        message = f"{_quoted(src, in_src)} may be missing or mistranslated."
    elif in_mt:
        message = f"{_quoted(mt, in_mt)} may not be what the source says."
    else:
        message = "The translation may not mean what the source does."
    return [Finding(MEANING, message, (*in_src, *in_mt))]


def _spans(side: Side, text: str, is_marked: np.ndarray) -> list[Span]:
    """Each run of marked words."""
    words = tokens.with_offsets(text)
    edges = np.flatnonzero(np.diff(is_marked, prepend=False, append=False))
    return [Span(side, words[a].start, words[b - 1].end) for a, b in edges.reshape(-1, 2)]


def _quoted(text: str, spans: Sequence[Span]) -> str:
    shown = [f"“{text[span.start : span.end]}”" for span in spans[:_MAX_QUOTED]]
    return ", ".join(shown) + (" and more" if len(spans) > _MAX_QUOTED else "")
