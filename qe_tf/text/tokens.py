"""Words, in raw or tokenised text of any script."""

import unicodedata
from typing import NamedTuple

import regex

# Scripts written without spaces, where a character stands in for a word.
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = rf"[\w--{UNSPACED}]"
_TOKEN = regex.compile(
    rf"{_LETTER}+(?:(?:-|(?<=\d)[.,](?=\d)){_LETTER}+)*|['’](?:s|t|d|m|re|ve|ll)\b|\S\p{{M}}*",
    regex.V1,
)
_DETACHED = regex.compile(r"\s[.,。，、](?:\s|$)|[(¿¡]\s")
# Spacing that only a tokeniser leaves.
_TOKENISED = regex.compile(
    rf"{_DETACHED.pattern}|\s[)\]”]|\s['’]s\b|(?:^|\s)(?:[\":?!]|\.\.+)(?:\s|$)"
    rf"|{UNSPACED} +{UNSPACED}+ +{UNSPACED}",
    regex.V1,
)
_ATTACHED = regex.compile(
    rf"[\w)\]\"”'%][.!?:।؟][\"”')]?\s*$|\w[,;،]\s|\w[。，、！？]|^(?=\S+$).*?{UNSPACED}{{2}}|{UNSPACED}{{7}}",
    regex.V1,
)


class Token(NamedTuple):
    """A word or mark, which is the characters `start:end` of its segment."""

    text: str
    start: int
    end: int


def tokenise(text: str) -> list[str]:
    """Splits punctuation from words; raw and tokenised text give nearly the same result."""
    found = _TOKEN.findall(text)
    return found if text.isascii() else [unicodedata.normalize("NFC", word) for word in found]


def with_offsets(text: str) -> list[Token]:
    """The tokens that `tokenise` gives, each as it was typed and with its place in `text`."""
    return [Token(match[0], *match.span()) for match in _TOKEN.finditer(text)]


def looks_raw(text: str) -> bool:
    """Whether punctuation sticks to the words, as no tokeniser would leave it."""
    return not _DETACHED.search(text) and bool(_ATTACHED.search(text))


def words(text: str) -> list[str]:
    """The text's own tokens if it is tokenised, and ours if it is raw."""
    return tokenise(text) if looks_raw(text) else text.split()


def pair_words(first: str, second: str) -> tuple[list[str], list[str]]:
    """The words of two versions of a segment, split alike and in one Unicode form.

    A pair that shows signs of being tokenised keeps its own tokens, as official labels count them.
    """
    pair = unicodedata.normalize("NFC", first), unicodedata.normalize("NFC", second)
    tokenised = any(map(_TOKENISED.search, pair)) and not any(map(looks_raw, pair))
    split = str.split if tokenised else tokenise
    return split(pair[0]), split(pair[1])


def is_unspaced(text: str) -> bool:
    """Whether the text begins in a script that is written without spaces."""
    return bool(regex.match(UNSPACED, text))
