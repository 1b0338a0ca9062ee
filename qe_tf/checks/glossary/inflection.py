"""Whether a word in a text is a form of a word in a term.

Simplemma's dictionaries decide wherever they know the word. A stemmer would not do: it takes
"Druck" for "Drucker", and "set" for "settings". A word that they lack is cut at each place where
its ending may start.
"""

import functools
import os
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
# A part this long is no prefix or ending, so it need not be in the dictionary.
_SURE_PART = 6
# Longer than nearly any compound. It keeps the cost of a word bounded.
_LONGEST_WORD = 48
# What an ending may replace: the last vowels, a soft sign, or the Arabic or Hebrew feminine.
_WEAK_END = re.compile("(?<=...)[aeiouyаеиіоуыэюяйьαεηιουωةהת\u093e\u0940]{1,2}$")
# What may join the parts of a compound.
_LINKS = ("", "s", "n", "e", "es", "en")


class _Grammar(NamedTuple):
    """What a language adds to a word, as patterns.

    Attributes:
        ending: Any ending of a word that the dictionary lacks.
        prefix: The articles, prepositions and conjunctions that are joined to the front.
        has_compounds: Whether nouns are joined into one word.
        has_homographs: Whether different words often share a form, as with many cases they do.
            A dictionary then gives only one of them.
    """

    ending: str = ".{1,3}"
    prefix: str = ""
    has_compounds: bool = False
    has_homographs: bool = True


_LONG_ENDING = ".{1,12}"
_GRAMMARS = {
    language: grammar
    for languages, grammar in {
        "en": _Grammar("e?[sd]|ing", has_homographs=False),
        "ca es fr gl it pt": _Grammar("[aeo]?s|[aeiox]", has_homographs=False),
        "af de lb nl": _Grammar(
            "[ens]|e[mnrs]|[enrs]e?n|se", has_compounds=True, has_homographs=False
        ),
        "da is nb nn no sv": _Grammar(".{1,5}", has_compounds=True, has_homographs=False),
        "et fi hu": _Grammar(_LONG_ENDING, has_compounds=True),
        "az bn eu gu hy ka kk kn ky ml mn mr ne si ta te tr uz": _Grammar(_LONG_ENDING),
        "bg fa hi lt lv mk pa ro sq ur": _Grammar(".{1,5}"),
        "id ms": _Grammar("kan|i|ku|mu|nya", "se|di|ber|ter|me[mn]?|meng"),
        "ar": _Grammar("ا?ت?([اوي]ن?)?(ة|ه[امن]?|هما|ك[من]?|نا)?", "[وف]?([بك]?ال|لل|[بكل])?"),
        "he": _Grammar(
            "(ימ|ות|יות|ת)?(ה|[מנ]|י?[וכי]|י?(נו|[כה][מנ])|יה)?", "ו?(כ?ש)?(מ?ה|[בכלמ])?"
        ),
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


def _shared_letters(word: str, other: str) -> int:
    return len(os.path.commonprefix([unaccented(word), unaccented(other)]))  # noqa: RUF071


def term_keys(word: str, language: str, is_strict: bool = False) -> set[str]:
    """The keys of a term's word. Each of its forms has one of them among its `text_keys`.

    `is_strict` leaves out a dictionary form that is far from the word. That may be only its root,
    as Indonesian "main" (play) is of "pemain" (player).
    """
    if not inflects(word):
        return {folded(word)}
    bare = word.removeprefix("ال") if len(word) >= 2 + _SHORTEST_PART else word
    lemma = _lemma(bare, language)
    is_doubtful = is_strict and _shared_letters(bare, lemma) < len(bare) - 2
    forms = {folded(bare), "" if is_doubtful else lemma} - {""}
    stems = forms | {_WEAK_END.sub("", unaccented(form)) for form in forms}
    return {folded(word), *forms, *map(_stem_key, stems)}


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
def translation_keys(word: str, language: str) -> frozenset[str]:
    """`text_keys`, with the less likely ones that count where the source calls for a term."""
    if not inflects(word) or len(word) > _LONGEST_WORD:
        return text_keys(word, language)
    keys = _keys_with_homographs(word, language)
    if _grammar(language).has_compounds:
        keys.update(_keys_of_parts(word, language))
    return frozenset(keys - {""})


def _keys_with_homographs(word: str, language: str) -> set[str]:
    keys, grammar = set(text_keys(word, language)), _grammar(language)
    if grammar.has_homographs and (lemma := _lemma(word, language)):
        # Another word may have this form if it explains about as much of it.
        shared = _shared_letters(word, lemma)
        keys |= {_stem_key(s) for s in _without_ending(word, grammar) if len(s) >= shared - 1}
    return keys


def _keys_of_parts(word: str, language: str) -> Iterator[str]:
    """A part of a word counts only if what is left could be a word too."""
    is_known = bool(_lemma(word, language))
    for cut in range(_SHORTEST_PART, len(word) - _SHORTEST_PART + 1):
        first, rest = word[:cut], word[cut:].capitalize()
        firsts = {first.removesuffix(link) for link in _LINKS}
        firsts = {part for part in firsts if len(part) >= _SHORTEST_PART}
        if any(_lemma(part, language) for part in firsts):
            yield from translation_keys(rest, language)
        elif cut >= _SURE_PART or not is_known:
            yield from _keys_with_homographs(rest, language)
        if _lemma(rest, language) or (len(rest) >= _SURE_PART and not is_known):
            yield from (*map(folded, firsts), _lemma(first, language))
            yield f"{folded(first)}e"  # It may drop its last e, as in "Sprachwahl".
