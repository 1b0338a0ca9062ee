"""One segment as a reader gives it, before the rows become the columns of `Segments`."""

from collections.abc import Sequence
from typing import TypedDict

from qe_tf.core.segments import InlineTag

# Reasons not to learn from a segment. Each reads well after a count.
LOCKED = "locked"
FROM_MEMORY = "translation-memory matches"
NOT_EDITED = "not yet post-edited"
UNLABELLED = "without a label"


class Record(TypedDict, total=False):
    """The columns of `Segments` that a file holds, by their names there, and four more keys.

    Attributes:
        place: The file and line, for messages.
        document: The original file that an export's segment belongs to.
        left_out: Why the segment is not to be learned from, if it is not.
        unfinished: Whether its status says that nobody has edited it yet.
    """

    src: str
    mt: str
    pe: str
    features: Sequence[float]
    labels: float
    ids: str
    groups: str
    locked: bool
    typed_src: str
    typed_mt: str
    src_tags: Sequence[InlineTag]
    mt_tags: Sequence[InlineTag]
    src_language: str
    tgt_language: str
    place: str
    document: str
    left_out: str
    unfinished: bool
