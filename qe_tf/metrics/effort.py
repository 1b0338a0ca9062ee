"""How much of a job's editing a ranking finds, for the words that it asks a reviewer to read."""

from typing import TypedDict

import numpy as np

from qe_tf.core import labels
from qe_tf.core.schema import Schema
from qe_tf.core.segments import Segments
from qe_tf.text import tokens, word_count

_REVIEWED_SHARE = 0.2


class WorstFifth(TypedDict):
    """The share of all the editing that lies in the worst-ranked fifth of the words.

    Attributes:
        model: Ranked by the editing that the model expects for each word.
        length: Ranked by length alone: longest first or shortest first, whichever finds more.
    """

    model: float
    length: float


def weights(segments: Segments, schema: Schema) -> np.ndarray:
    """What each label is multiplied by to give work, [rows]: its tokens, or 1 for a time."""
    if labels.is_time(schema.label_name) or segments.mt is None:
        return np.ones(len(segments))
    # HTER is per token of the post-edit, which is about as long as the translation.
    pairs = zip(segments.mt, segments.src or segments.mt, strict=True)
    lengths = np.array([len(tokens.tokenise(mt) or tokens.tokenise(src)) for mt, src in pairs])
    return lengths / labels.hter_scale(schema.label_range[1])


def work(values: np.ndarray, segments: Segments, schema: Schema) -> np.ndarray:
    """The work, such as edits, that the segments' labels or scores stand for, [rows]."""
    none = 0 if schema.measures_work else schema.best_label
    return np.maximum(schema.sign * (values - none), 0) * weights(segments, schema)


def worst_fifth(segments: Segments, score: np.ndarray, schema: Schema) -> WorstFifth | None:
    """For labelled segments and their scores, [rows]. None without text, or without editing."""
    words, edits = word_count.of_segments(segments), work(segments.gold, segments, schema)
    if not (words.any() and edits.any()):
        return None
    words = np.maximum(words, 1)

    def found(priority: np.ndarray) -> float:
        return share_within(-priority, words, edits, _REVIEWED_SHARE)

    by_model = found(work(score, segments, schema) / words)
    return {"model": by_model, "length": max(found(words), found(-words))}


def share_within(key: np.ndarray, size: np.ndarray, amount: np.ndarray, share: float) -> float:
    """The share of `amount` in the first `share` of `size`, going up by `key`. All are [rows]."""
    # Tied rows cannot be told apart, so they share their amount evenly.
    level = np.unique(key, return_inverse=True)[1]
    sizes, amounts = (np.append(0, np.cumsum(np.bincount(level, part))) for part in (size, amount))
    return float(np.interp(share, sizes / sizes[-1], amounts / (amounts[-1] or 1)))
