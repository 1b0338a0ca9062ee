"""Words, in raw or tokenised text of any script."""

import unicodedata

import regex

# Scripts written without spaces, where a character stands in for a word.
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = rf"[\w--{_UNSPACED}]"
_TOKEN = regex.compile(
    rf"{_LETTER}+(?:(?:-|(?<=\d)[.,](?=\d)){_LETTER}+)*|['’](?:s|t|d|m|re|ve|ll)\b|\S\p{{M}}*",
    regex.V1,
)
_DETACHED = regex.compile(r"\s[.,。，、](?:\s|$)|[(¿¡]\s")
_ATTACHED = regex.compile(
    rf"[\w)\]\"”'%][.!?:।؟][\"”')]?\s*$|\w[,;،]\s|\w[。，、！？]|^[^\s]*{_UNSPACED}{{2}}|{_UNSPACED}{{7}}",
    regex.V1,
)


def tokenise(text: str) -> list[str]:
    """Splits punctuation from words; raw and tokenised text give nearly the same result."""
    return _TOKEN.findall(unicodedata.normalize("NFC", text))


def looks_raw(text: str) -> bool:
    return not _DETACHED.search(text) and bool(_ATTACHED.search(text))


def words(text: str) -> list[str]:
    """The text's own tokens if it is tokenised, and ours if it is raw."""
    return tokenise(text) if looks_raw(text) else text.split()
