"""Finds terms in a source, and their translations in a translation."""

import collections
import dataclasses
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import regex

from qe_tf.checks.glossary import inflection, words
from qe_tf.checks.glossary.words import Word
from qe_tf.core import threads

# A term in capitals is an acronym up to this length: "IT" is not "it".
_LONGEST_ACRONYM = 5
# A translation may put this many words between two of a term's: "credit or debit card".
_LONGEST_GAP = 2
# Inside a term, a word this short is an article or a preposition, which grammar may change.
_LONGEST_PARTICLE = 2
# Shorter terms turn up by chance inside other words, as ログ does in ブログ and 本 in 日本.
_SHORTEST_INSIDE = {regex.compile(r"[\p{Katakana}ー]"): 4, regex.compile(r"[\p{Han}\p{Hangul}]"): 2}
# The part of a Japanese or Korean verb or adjective that changes.
_VERB_ENDING = regex.compile(
    r"(?<=..)(?:する|하다|되다)$|(?<=\p{Han}\p{Hiragana}*)[うくぐすつぬぶむるい]$"
)
_SPLIT_VERB_LANGUAGES = ("de", "nl")


@dataclasses.dataclass(frozen=True)
class Term:
    """A word or phrase of the glossary.

    Attributes:
        text: As the glossary writes it.
        is_name: Whether it is to stay as it is in every language.
    """

    text: str
    is_name: bool = False

    @threads.once
    def words(self) -> tuple[str, ...]:
        return tuple(word.text for word in words.split(_VERB_ENDING.sub("", self.text)))

    @property
    def is_cased(self) -> bool:
        """Whether its capitals count, as they do in "Word" for the program."""
        if self.is_name:
            return self.text != self.text.lower()
        return self.text.isupper() and len(self.text) <= _LONGEST_ACRONYM


class Match(NamedTuple):
    """The characters `start:end` of a text, and the terms that they are a form of."""

    start: int
    end: int
    terms: list[Term]


class Index:
    """Terms in one language. The time to search a text does not grow with their number."""

    def __init__(self, terms: Iterable[Term], language: str) -> None:
        self._language = language
        self._terms: dict[tuple[str, ...], list[Term]] = collections.defaultdict(list)
        for term in terms:
            self._terms[term.words].append(term)
        self._beginnings = {phrase[:n] for phrase in self._terms for n in range(1, len(phrase) + 1)}
        self._words_by_key: dict[str, list[str]] = collections.defaultdict(list)
        for word in dict.fromkeys(word for phrase in self._terms for word in phrase):
            # In a phrase, the other words confirm the match.
            for key in inflection.term_keys(word, language, is_strict=(word,) in self._terms):
                self._words_by_key[key].append(word)

    def find(self, text: Sequence[Word]) -> list[Match]:
        """The terms in a text, in order. Of nested or overlapping ones, the first and longest."""
        readings = [self._term_words(word.text) for word in text]
        matches, start = [], 0
        while start < len(text):
            length, terms = self._longest(text, readings, start) if readings[start] else (0, [])
            if terms:
                matches.append(Match(text[start].start, text[start + length - 1].end, terms))
            start += length or 1
        return matches

    def _term_words(self, word: str) -> list[str]:
        """The terms' words that this one may be a form of."""
        keys = inflection.text_keys(word, self._language) & self._words_by_key.keys()
        return sorted({found for key in keys for found in self._words_by_key[key]})

    def _longest(
        self, text: Sequence[Word], readings: Sequence[list[str]], start: int
    ) -> tuple[int, list[Term]]:
        longest: tuple[int, list[Term]] = 0, []
        phrases: list[tuple[str, ...]] = [()]
        for end in range(start + 1, len(text) + 1):
            longer = ((*phrase, word) for phrase in phrases for word in readings[end - 1])
            if not (phrases := [phrase for phrase in longer if phrase in self._beginnings]):
                break
            whole = [phrase for phrase in phrases if phrase in self._terms]
            terms = self._closest(whole, [word.text for word in text[start:end]]) if whole else []
            if terms and not _is_inside_a_word(text, start, end):
                longest = end - start, terms
        return longest

    def _closest(self, phrases: list[tuple[str, ...]], written: list[str]) -> list[Term]:
        """Given "glass" and "glasses", or "window" and "Windows", the one that is written."""
        ranked = collections.defaultdict(list)
        for phrase in phrases:
            is_exact = [*map(words.folded, phrase)] == [*map(words.folded, written)]
            for term in self._terms[phrase]:
                if not term.is_cased or all(map(_has_capitals_of, written, phrase)):
                    ranked[is_exact, term.is_cased].append(term)
        return ranked[max(ranked)] if ranked else []


def _has_capitals_of(written: str, word: str) -> bool:
    """Whether a form of the word has its case and all but its last letter, or is in capitals."""
    return written.isupper() or written.startswith(word[: max(len(word) - 1, 2)])


def _is_inside_a_word(text: Sequence[Word], start: int, end: int) -> bool:
    neighbours = [word for word in text[start - 1 : start] if word.end == text[start].start]
    neighbours += [word for word in text[end : end + 1] if word.start == text[end - 1].end]
    return any(
        end - start < shortest and script.match(text[start].text) and script.match(neighbour.text)
        for script, shortest in _SHORTEST_INSIDE.items()
        for neighbour in neighbours
    )


class Translation:
    """A translation, in which a term may be inflected, spread out, or part of a compound."""

    def __init__(self, text: Sequence[Word], language: str) -> None:
        self._text, self._language = text, language
        self._positions: dict[str, set[int]] = collections.defaultdict(set)
        for position, word in enumerate(text):
            for key in inflection.translation_keys(word.text, language):
                self._positions[key].add(position)

    def uses(self, term: Term) -> Iterator[tuple[int, int]]:
        """The start and end of each use of the term."""
        is_loose = not term.is_name and all(map(words.inflects, term.words))
        phrase = _without_particles(term.words) if is_loose else term.words
        steps = range(_LONGEST_GAP + 2) if is_loose else (1,)  # 0 stays inside one compound.
        # For each last word so far, where the phrase started.
        starts = {position: position for position in self._forms(phrase[0], term)}
        for word in phrase[1:]:
            forms = self._forms(word, term)
            starts = {
                end + step: start
                for end, start in starts.items()
                for step in steps
                if end + step in forms
            }
        for end, start in (starts or self._split_verb(term)).items():
            yield self._text[start].start, self._text[end].end

    def _forms(self, word: str, term: Term) -> set[int]:
        """The positions of the forms of one of the term's words."""
        keys = inflection.term_keys(word, self._language)
        found = {position for key in keys for position in self._positions.get(key, ())}
        if term.is_cased:
            return {p for p in found if _has_capitals_of(self._text[p].text, word)}
        return found

    def _split_verb(self, term: Term) -> dict[int, int]:
        """The end and start of the likes of "melden Sie sich an", for "anmelden"."""
        if self._language in _SPLIT_VERB_LANGUAGES and term.text.endswith("n"):
            verb = words.folded(term.text).removeprefix("sich ").removeprefix("zich ")
            for cut in range(2, len(verb) - 3):
                particles, stems = self._positions.get(verb[:cut]), self._positions.get(verb[cut:])
                if particles and stems and min(stems) < max(particles):
                    return {max(particles): min(stems)}
        return {}


def _without_particles(phrase: tuple[str, ...]) -> list[str]:
    return [
        word
        for position, word in enumerate(phrase)
        if position in (0, len(phrase) - 1) or len(word) > _LONGEST_PARTICLE or not word.islower()
    ]
