"""Word counts for quoting, as translation tools give them.

Words are those of GMX-V 2.0: Unicode's word boundaries, but for a hyphen, which joins. Numbers
count, and punctuation, symbols and tags do not. In a script without spaces each character counts
as one, since such text is priced by the character; GMX-V would divide by a factor.
"""

import html
import re
from collections.abc import Sequence

import numpy as np
import regex

from qe_tf.core.segments import Segments
from qe_tf.text.tokens import UNSPACED

_TAG = re.compile(r"</?[A-Za-z][\w:.-]*(?:\s[^<>]*)?/?>")
_START = rf"[[\p{{L}}\p{{N}}]--{UNSPACED}]"
# Marks and invisible characters, such as a soft hyphen, go with the letter before them.
_RUN = rf"{_START}[[\p{{L}}\p{{N}}\p{{M}}\p{{Cf}}]--{UNSPACED}--\u200b]*"
_JOINER = r"[-‐‑'’.·_׳״]|(?<=\d)[,\u202f\u066c](?=\d)"
_WORD = regex.compile(rf"{_RUN}(?:(?:{_JOINER}){_RUN})*|[{UNSPACED}&&\w]", regex.V1)


def count(text: str) -> int:
    """How many words a text has."""
    return len(_WORD.findall(html.unescape(_TAG.sub(" ", text))))


def of_segments(segments: Segments) -> np.ndarray:
    """Each segment's words, [rows]: its source's, or else its translation's. 0 without text."""
    texts: Sequence[str] = segments.src or segments.mt or [""] * len(segments)
    return np.fromiter(map(count, texts), np.int64, len(segments))
