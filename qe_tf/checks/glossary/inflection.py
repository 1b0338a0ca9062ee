"""Whether a word in a text is a form of a word in a term.

Simplemma's dictionaries decide wherever they know the word. A stemmer would not do: it takes
"Druck" for "Drucker", and "set" for "settings". A word that they lack is cut at each place where
its ending may start.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from simplemma.strategies import DictionaryLookupStrategy
from simplemma.strategies.dictionaries import StreamDictionaryFactory
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from qe_tf.checks.glossary.words import CACHED_WORDS, folded, inflects, unaccented

# These stay packed, at a tenth of the memory. All may be open at once, since a server's
# languages come in any order.
_DICTIONARIES = DictionaryLookupStrategy(StreamDictionaryFactory(len(SUPPORTED_LANGUAGES)))
_DICTIONARY_NAMES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs", "fil": "tl"}
# A stem, or a part of a compound, has at least this many letters: "Benutzer" is not a "Nutzer".
_SHORTEST_PART = 3
# Longer than any real compound. It keeps the cost of a word bounded.
_LONGEST_WORD = 64
# What an ending may replace: a last vowel, a soft sign, or the Arabic or Hebrew feminine.
_WEAK_END = re.compile("(?<=...)[aeiouyаеиіоуыэюяйьαεηιουωةהת\u093e\u0940]$")
# What may join the parts of a compound.
_LINKS = ("", "s", "n", "e", "es", "en")


class _Grammar(NamedTuple):
    """What a language adds to a word, as patterns.

    Attributes:
        ending: Any ending of a word that the dictionary lacks.
        prefix: The articles, prepositions and conjunctions that are joined to the front.
        has_compounds: Whether nouns are joined into one word.
    """

    ending: str = ".{1,3}"
    prefix: str = ""
    has_compounds: bool = False


_LONG_ENDING = ".{1,12}"
_GRAMMARS = {
    language: grammar
    for languages, grammar in {
        "en": _Grammar("e?[sd]|ing"),
        "ca es fr gl it pt": _Grammar("[aeo]?s|[aeiox]"),
        "af de lb nl": _Grammar("[ens]|e[mnrs]|[enrs]e?n|se", has_compounds=True),
        "da is nb nn no sv": _Grammar(".{1,5}", has_compounds=True),
        "et fi hu": _Grammar(_LONG_ENDING, has_compounds=True),
        "az bn eu gu hy ka kk kn ky ml mn mr ne si ta te tr uz": _Grammar(_LONG_ENDING),
        "bg fa lt lv mk ro sq": _Grammar(".{1,5}"),
        "ar": _Grammar("(ا?ت|[اوي]ن?)?(ة|ا|ه[امن]?|هما|ك[من]?|ي|نا)?", "[وف]?([بك]?ال|لل|[بكل])?"),
        "he": _Grammar("(ימ|ות|יות|ת)?(ה|י?[וכי]|י?(נו|[כה][מנ])|יה)?", "ו?(כ?ש)?(מ?ה|[בכלמ])?"),
    }.items()
    for language in languages.split()
}


@functools.lru_cache(maxsize=CACHED_WORDS)
def _lemma(word: str, language: str) -> str:
    """The word's dictionary form, folded; "" if there is no dictionary or it lacks the word."""
    dictionary = _DICTIONARY_NAMES.get(language, language)
    if dictionary not in SUPPORTED_LANGUAGES:
        return ""
    spelling = word.capitalize() if word.isupper() else word
    return folded(_DICTIONARIES.get_lemma(spelling, dictionary) or "")


def _grammar(language: str) -> _Grammar:
    return _GRAMMARS.get(language, _Grammar())


def _stem_key(stem: str) -> str:
    return f"{unaccented(stem)}-"


def term_keys(word: str, language: str) -> set[str]:
    """The keys of a term's word. Each of its forms has one of them among its `text_keys`."""
    if not inflects(word):
        return {folded(word)}
    bare = word.removeprefix("ال") if len(word) >= 2 + _SHORTEST_PART else word
    stem = unaccented(bare)
    keys = {folded(word), _lemma(bare, language), f"{stem}-", f"{_WEAK_END.sub('', stem)}-"}
    return keys - {""}


@functools.lru_cache(maxsize=CACHED_WORDS)
def text_keys(word: str, language: str) -> frozenset[str]:
    """The word, and the dictionary forms and stems that it may have."""
    keys = {folded(word)}
    if not inflects(word) or len(word) > _LONGEST_WORD:
        return frozenset(keys)
    grammar = _grammar(language)
    for bare in _without_prefix(word, grammar):
        # A capital may mark a German noun, or only the start of a sentence.
        lemmas = {_lemma(bare, language), _lemma(bare.lower(), language)} - {""}
        keys |= {folded(bare), *lemmas}
        # The dictionaries of the languages with prefixes have too many gaps to settle it.
        if grammar.prefix or not lemmas:
            for stem in _without_ending(bare, grammar):
                keys |= {_stem_key(stem), _lemma(stem, language)}
    return frozenset(keys - {""})


def _without_prefix(word: str, grammar: _Grammar) -> Iterator[str]:
    yield word
    for cut in range(1, len(word) - 1 if grammar.prefix else 0):
        if re.fullmatch(grammar.prefix, word[:cut]):
            yield word[cut:]


def _without_ending(word: str, grammar: _Grammar) -> Iterator[str]:
    yield word
    for cut in range(_SHORTEST_PART, len(word)):
        if re.fullmatch(grammar.ending, folded(word[cut:])):
            yield word[:cut]


@functools.lru_cache(maxsize=CACHED_WORDS)
def compound_keys(word: str, language: str) -> frozenset[str]:
    """`text_keys`, with those of the word's parts if it is a compound."""
    keys = set(text_keys(word, language))
    if not _grammar(language).has_compounds or len(word) > _LONGEST_WORD:
        return frozenset(keys)
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        first, rest = word[:cut], word[cut:].capitalize()
        firsts = {first.removesuffix(link) for link in _LINKS}
        firsts = {part for part in firsts if len(part) >= _SHORTEST_PART}
        has_first = any(_lemma(part, language) for part in firsts)
        if has_first or not _lemma(word, language):
            keys |= compound_keys(rest, language)
        if _lemma(rest, language):
            # A first part may drop its last e, as in "Sprachwahl".
            keys |= {key for part in firsts for key in (folded(part), _lemma(part, language))}
            keys.add(f"{folded(first)}e")
    return frozenset(keys - {""})
