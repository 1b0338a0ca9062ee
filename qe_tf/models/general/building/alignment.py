"""Correct translations to or from English, in which each word has its English counterpart."""

import dataclasses
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from qe_tf.models.general import pairing
from qe_tf.text import tokens

ENGLISH = "en"
_CLITICS = frozenset({"don", "doesn", "didn", "isn", "wasn", "aren", "weren", "did", "does"})
# Most pairs of words with a lower cosine are not translations of each other.
_MIN_COSINE = 0.5


class Unit(NamedTuple):
    """The characters `start:end` of a text, which say what one English word does.

    Attributes:
        gloss: That word, as it was written.
        place: Its position among the English words.
    """

    start: int
    end: int
    gloss: str
    place: int

    @property
    def is_content(self) -> bool:
        """Whether it is a noun, verb, adjective or the like."""
        word = self.gloss.lower()
        is_grammar = word in ENGLISH_STOP_WORDS or word in _CLITICS
        return word.isalpha() and len(word) > 2 and not is_grammar

    @property
    def is_name(self) -> bool:
        return self.is_content and self.place > 0 and self.gloss.istitle()


@dataclasses.dataclass(frozen=True)
class Side:
    """One text of a correct pair, and its units in order."""

    text: str
    language: str
    units: Sequence[Unit]

    @classmethod
    def english(cls, text: str) -> Self:
        words = enumerate(tokens.with_offsets(text))
        return cls(text, ENGLISH, [Unit(w.start, w.end, w.text, place) for place, w in words])

    @functools.cached_property
    def content(self) -> list[Unit]:
        return [unit for unit in self.units if unit.is_content]

    def form(self, unit: Unit) -> str:
        """The unit as this text writes it."""
        return self.text[unit.start : unit.end]


class AlignedPair(NamedTuple):
    """An English text and one in another language, which mean the same."""

    english: Side
    other: Side

    @classmethod
    def of(
        cls, english: Side, text: str, language: str, states: tuple[np.ndarray, np.ndarray]
    ) -> Self:
        """Aligns `text` with the English, given the states of the English and of the text."""
        similarity = pairing.cosines(*states).mean(axis=0)
        return cls(english, Side(text, language, [*_units(english, text, similarity)]))

    def phrase(self, first: int, last: int) -> tuple[str, str] | None:
        """The English words `first` to `last`, and their translation if it stands alone too."""
        words = self.english.units[first : last + 1]
        inside = [unit for unit in self.other.units if first <= unit.place <= last]
        if not inside or {w.place for w in words if w.is_content} - {u.place for u in inside}:
            return None
        start, end = inside[0].start, inside[-1].end
        between = [unit for unit in self.other.units if start <= unit.start < end]
        unaligned = end - start - sum(unit.end - unit.start + 1 for unit in inside)
        if between != inside or unaligned > (end - start) / 4:
            return None
        return self.english.text[words[0].start : words[-1].end], self.other.text[start:end]


def _units(english: Side, text: str, similarity: np.ndarray) -> Iterator[Unit]:
    """Runs of tokens that choose one English word, and of which that word chooses one.

    In a script without spaces, such a run is a word. Elsewhere only the chosen token is kept.
    """
    words, chosen = tokens.with_offsets(text), similarity.argmax(axis=1)
    runs = itertools.groupby(range(len(words)), similarity.argmax(axis=0).__getitem__)
    for place, members in runs:
        run, own = list(members), chosen[place]
        if own in run and similarity[place, own] >= _MIN_COSINE:
            if not tokens.is_unspaced(words[own].text):
                run = [own]
            gloss = english.units[place].gloss
            yield Unit(words[run[0]].start, words[run[-1]].end, gloss, int(place))
