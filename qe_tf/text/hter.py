"""HTER: the edits that turn a translation into its post-edit, per post-edited word."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from qe_tf.core.errors import DataError
from qe_tf.core.labels import HTER
from qe_tf.core.segments import Segments
from qe_tf.text import tokens

_CHUNK = 250
# TER's search for shifts grows with the cube of the length; longer texts are cut where they agree.
_MAX_WORDS = 150


def hter(mt: Sequence[str], pe: Sequence[str]) -> np.ndarray:
    """Each translation's HTER, [segments], which depends on its own pair alone.

    It is as the WMT tasks compute it: case-insensitive, with shifts, capped at 1.
    """
    import joblib  # Slow to import, and not needed to score.

    pairs = list(zip(mt, pe, strict=True))
    distinct = list(dict.fromkeys(pairs))
    chunks = [distinct[start : start + _CHUNK] for start in range(0, len(distinct), _CHUNK)]
    parallel = joblib.Parallel(n_jobs=-1 if len(chunks) > 4 else 1)
    rates = [
        rate
        for chunk in parallel(joblib.delayed(_rates)(chunk) for chunk in chunks)
        for rate in chunk
    ]
    known = dict(zip(distinct, rates, strict=True))
    return np.array([known[pair] for pair in pairs], float)


def labelled(segments: Segments) -> Segments:
    """The segments with labels: their own, or else HTER from their post-edits."""
    if segments.labels is not None:
        return segments
    if segments.mt is None or segments.pe is None:
        raise DataError(
            "there is nothing to learn: give labels, or translations and post-edits. In a table, "
            "name their column with --pe_column or --label_column. In Python, give qe_tf.read "
            "training=True"
        )
    rates = hter(segments.mt, segments.pe)
    return segments.replace(labels=rates, label_name=HTER, higher_is_better=False)


def _rates(pairs: list[tuple[str, str]]) -> list[float]:
    return [_rate(*tokens.pair_words(mt.lower(), pe.lower())) for mt, pe in pairs]


def _rate(draft: list[str], final: list[str]) -> float:
    return min(_edits(draft, final) / len(final), 1.0) if final else float(bool(draft))


def _edits(draft: list[str], final: list[str]) -> int:
    from sacrebleu.metrics.lib_ter import translation_edit_rate

    plain = Levenshtein.distance(draft, final)
    # No shift can supply a missing word, so where that bound is met there is nothing to search.
    common = sum(min(draft.count(word), final.count(word)) for word in set(draft[:_MAX_WORDS]))
    if plain == max(len(draft), len(final)) - common:
        return plain
    if max(len(draft), len(final)) <= _MAX_WORDS:
        return translation_edit_rate(draft, final)[0]
    left, right = _midpoint(draft, final)
    return _edits(draft[:left], final[:right]) + _edits(draft[left:], final[right:])


def _midpoint(draft: list[str], final: list[str]) -> tuple[int, int]:
    """A cut inside the longest stretch that both share near their middle; else the middle."""
    middle = (len(draft) + 1) // 2, (len(final) + 1) // 2
    shared = [
        (block.size, block.a + block.size // 2, block.b + block.size // 2)
        for block in Levenshtein.editops(draft, final).as_matching_blocks()
        if 0.25 < (block.a + block.b + block.size) / (len(draft) + len(final)) < 0.75
    ]
    return max(shared)[1:] if shared else middle
