"""A text's direction and language, by which a browser lays it out and reads it aloud."""

import collections
from collections.abc import Sequence
from typing import Literal

import regex

from qe_tf.checks.rules import languages, without_markup

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
# The share of words above which Closure Library's `estimateDirection` says right to left.
_RIGHT_TO_LEFT_SHARE = 0.4
# A judgement, which leaves room for headings and names that are taken for another language.
_MAIN_LANGUAGE_SHARE = 0.9
_SAMPLE_ROWS = 200


def direction(text: str, other: str = "") -> Literal["ltr", "rtl"]:
    """The direction of most of a text's words. A browser would go by its first letter.

    Markup does not count, nor do names: the words that the segment's `other` side has too.
    """
    if text.isascii() or not _RIGHT_TO_LEFT.search(text):
        return "ltr"
    words = _WORD.findall(without_markup(text))
    shared = set(_WORD.findall(other))
    words = [word for word in words if word not in shared] or words
    count = sum(bool(_RIGHT_TO_LEFT.match(word)) for word in words)
    return "rtl" if count > _RIGHT_TO_LEFT_SHARE * len(words) else "ltr"


def language_codes(texts: Sequence[str], given: Sequence[str] | None) -> list[str]:
    """Each text's BCP 47 code: as given, as identified, or "".

    It chooses the shapes of Chinese and Japanese characters. A heading is too short to tell the
    two apart, so a language that has nearly all of the text is taken for the rest too.
    """
    given = given or [""] * len(texts)
    common = _main_language([text for text, code in zip(texts, given, strict=True) if not code])
    return [
        (code or common or _identified(text)).replace("_", "-")
        for text, code in zip(texts, given, strict=True)
    ]


def _main_language(texts: list[str]) -> str:
    characters: collections.Counter[str] = collections.Counter()
    for text in texts[:: len(texts) // _SAMPLE_ROWS + 1]:
        if code := _identified(text):
            characters[code] += len(text)
    least = _MAIN_LANGUAGE_SHARE * characters.total()
    return next((code for code, count in characters.items() if count >= least), "")


def _identified(text: str) -> str:
    return str(languages.identified(without_markup(text)) or "")
