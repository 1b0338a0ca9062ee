"""A text's words with their offsets, and how their spelling is compared."""

import functools
import unicodedata
from typing import NamedTuple

import regex

from qe_tf.checks.rules.scripts import HANGUL, UNSPACED

# Korean has spaces, but joins particles and compounds freely. The rest are the decomposed and the
# half-width letters.
_UNSPACED = rf"{UNSPACED}{HANGUL}\u1100-\u11ff\uff66-\uff9f"
_INSIDE = r"\p{M}\u00ad\u200d"  # Accents, the soft hyphen and the joiner.
_SEPARATOR = r"\s\p{Pd}\p{Cf}'’ʼ`´_・･™®©"
_WORD = regex.compile(
    rf"(?=[{_UNSPACED}])\X|\p{{Latin}}[\p{{Latin}}{_INSIDE}]*|\d+"
    rf"|\p{{L}}[[\p{{L}}{_INSIDE}]--[\p{{Latin}}{_UNSPACED}]]*|[^{_SEPARATOR}]",
    regex.VERSION1,
)
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]")
# What writers may leave out: soft hyphens, stress marks, and Hebrew and Arabic vowels.
_OPTIONAL = regex.compile(r"[\u00ad\u0301\u0591-\u05c7\u0640\u064b-\u0652]")
# Letters that are typed for each other, or differ only by their place in the word. Turkish İ
# loses the dot that casefolding leaves.
_SAME_LETTER = str.maketrans("ıёşţأإآىیکךםןףץ", "iеșțااايي" + "كכמנפצ", "\u0307")
_ACCENT = regex.compile(r"[\u0300-\u036f]")
CACHED_WORDS = 2**16


class Word(NamedTuple):
    """A word, a number, a symbol, or one letter of a script without spaces, at `start:end`."""

    text: str
    start: int
    end: int


def split(text: str) -> list[Word]:
    """The words of a text. Spaces, hyphens and apostrophes only separate them."""
    return [Word(_normalised(match[0]), *match.span()) for match in _WORD.finditer(text)]


def _normalised(word: str) -> str:
    return word if word.isascii() else _OPTIONAL.sub("", unicodedata.normalize("NFKC", word))


def folded(word: str) -> str:
    """The word without case."""
    return word.lower() if word.isascii() else word.casefold().translate(_SAME_LETTER)


def unaccented(word: str) -> str:
    """The word without case or accents, which an ending may move or add."""
    word = folded(word)
    return word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word))


@functools.lru_cache(maxsize=CACHED_WORDS)
def inflects(word: str) -> bool:
    """False for a number, a symbol, or a letter of a script without spaces."""
    return word[:1].isalpha() and not _IS_UNSPACED.match(word)
