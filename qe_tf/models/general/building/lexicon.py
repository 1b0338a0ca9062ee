"""Words to put into synthetic errors: English ones that differ, and their translations."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources

import numpy as np

from qe_tf.models.general.building.alignment import AlignedPair, Side

_ENDINGS = ("s", "ed", "ing", "ly", "er", "est", "ness")
_NEGATIVE_PREFIXES = ("un", "dis", "non", "non-", "anti-")
_MIN_STEM_LETTERS = 4
# The very nearest words are mostly synonyms, and those far down are unrelated.
_NEIGHBOURS = slice(4, 40)


class Lexicon:
    """What the aligned pairs show of each language.

    Args:
        pairs: Correct translations.
        english_states: Each distinct English side, with its states.
    """

    def __init__(
        self, pairs: Sequence[AlignedPair], english_states: Iterable[tuple[Side, np.ndarray]]
    ) -> None:
        # By language and lower-case gloss. Forms repeat, so that common ones are drawn more often.
        self._forms: dict[str, dict[str, list[str]]] = collections.defaultdict(dict)
        self._glosses = collections.defaultdict[tuple[str, str], set[str]](set)
        self.names = collections.defaultdict[str, list[str]](list)
        self.content = collections.defaultdict[str, list[str]](list)
        self.sides = collections.defaultdict[str, list[Side]](list)
        for side in {side.text: side for pair in pairs for side in pair}.values():
            self._add(side)
        self.contrasts = _contrasts(self._forms["en"].keys())
        self._vectors = _mean_states(english_states)
        self._words = list(self._vectors)
        self._matrix = np.array(list(self._vectors.values()))
        self._related: dict[str, list[str]] = {}

    def _add(self, side: Side) -> None:
        self.sides[side.language].append(side)
        for unit in side.units:
            gloss, form = unit.gloss.lower(), side.form(unit)
            if unit.place == 0:  # Its capital is not its own.
                continue
            self._forms[side.language].setdefault(gloss, []).append(form)
            self._glosses[side.language, form].add(gloss)
            if unit.is_content:
                (self.names if unit.is_name else self.content)[side.language].append(form)

    def forms(self, language: str, glosses: Iterable[str]) -> list[list[str]]:
        """For each of these English words that has any, the ways in which the language says it."""
        known = self._forms[language]
        return [known[gloss] for gloss in glosses if gloss in known]

    def count(self, gloss: str) -> int:
        """How often an English word was seen."""
        return len(self._forms["en"].get(gloss, ()))

    def related(self, gloss: str) -> list[str]:
        """English words from the same field, but with no stem or translation in common."""
        if gloss not in self._related and gloss in self._vectors:
            nearest = np.argsort(-self._matrix @ self._vectors[gloss])[_NEIGHBOURS]
            synonyms = self._synonyms(gloss)
            self._related[gloss] = [
                word
                for word in (self._words[index] for index in nearest)
                if word[:_MIN_STEM_LETTERS] not in synonyms
            ]
        return self._related.get(gloss, [])

    def _synonyms(self, gloss: str) -> set[str]:
        """The stems of the English words that share a translation with this one."""
        return {
            word[:_MIN_STEM_LETTERS]
            for language, forms in self._forms.items()
            for form in set(forms.get(gloss, ()))
            for word in self._glosses[language, form]
        }


def _mean_states(english_states: Iterable[tuple[Side, np.ndarray]]) -> dict[str, np.ndarray]:
    """The direction of the mean state of each ordinary content word that was seen twice."""
    sums: dict[str, np.ndarray] = {}
    counts = collections.Counter[str]()
    for side, states in english_states:
        for unit in side.content:
            if unit.gloss.islower():
                sums[unit.gloss] = sums.get(unit.gloss, 0) + states[1 + unit.place].astype("f4")
                counts[unit.gloss] += 1
    return {word: v / np.linalg.norm(v) for word, v in sums.items() if counts[word] > 1}


def _contrasts(vocabulary: Iterable[str]) -> dict[str, list[str]]:
    """For each English word that has any, the words that exclude it, such as its opposite."""
    known = set(vocabulary)
    lines = resources.files(__package__).joinpath("contrasts.txt").read_text().splitlines()
    groups = [g.split() for line in lines if not line.startswith("#") for g in line.split(",")]
    pairs: list[tuple[str, ...]] = [
        pair for group in groups for pair in itertools.permutations(group, 2)
    ]
    pairs += [inflected for pair in pairs for inflected in _inflected(pair, known)]
    for word in sorted(known):
        for prefix in _NEGATIVE_PREFIXES:
            if len(word) > _MIN_STEM_LETTERS and prefix + word in known:
                pairs += [(word, prefix + word), (prefix + word, word)]
    contrasts = collections.defaultdict(list)
    for word, other in dict.fromkeys(pairs):
        contrasts[word].append(other)
    return dict(contrasts)


def _inflected(pair: tuple[str, ...], known: set[str]) -> Iterator[tuple[str, ...]]:
    """The two words with each regular ending that both were seen with."""
    for ending in _ENDINGS:
        first, second = (known.intersection(_spellings(word, ending)) for word in pair)
        if first and second:
            yield min(first), min(second)


def _spellings(word: str, ending: str) -> list[str]:
    if len(word) < _MIN_STEM_LETTERS:  # An ending would make another word of it.
        return []
    if ending == "s":
        return [word + "s", word.removesuffix("y") + "ies", word + "es"]
    stems = word, word.removesuffix("e"), word + word[-1], word.removesuffix("y") + "i"
    return [stem + ending for stem in stems]
