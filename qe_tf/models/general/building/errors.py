"""Synthetic changes to one side of a correct pair: errors of meaning, and harmless slips."""

import random
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from qe_tf.models.general.building.alignment import ENGLISH, Side, Unit
from qe_tf.models.general.building.lexicon import Lexicon
from qe_tf.text import tokens

_NEGATIONS = ("not", "'t", "’t", "never", "no", "cannot")
_AUXILIARIES = (
    *("is", "are", "was", "were", "am", "has", "have", "had", "do", "does", "did"),
    *("will", "would", "can", "could", "should", "must", "may", "might"),
)
_BEFORE_VERBS = (*_AUXILIARIES, "to", "not", "i", "we", "you", "he", "she", "they", "who")
# These are among the stop words, so they never count as content.
_COMMON_VERBS = (
    *("become", "becomes", "became", "call", "describe", "done", "find", "found", "get", "give"),
    *("go", "keep", "made", "move", "put", "see", "seem", "seems", "show", "take"),
)
_CONTRACTION = re.compile(r"\b(\w+?) ?n ?['’]t\b|\b(can)not\b", re.IGNORECASE)
_UNCONTRACTED = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_DISPENSABLE = frozenset(["the", "a", "an", "that", "of", "to", ",", ".", '"', "“", "”", ":", ";"])
# These can be another word's opposite, but seldom have one.
_MOSTLY_GRAMMAR = ("for", "on", "from", "there", "over", "into", "with")
_LONGEST_SPAN = 8


class Change(NamedTuple):
    """A side with some of its characters replaced.

    Attributes:
        text: The result.
        start: Where the new characters begin in it.
        end: Where they end, which is `start` if there are none.
        places: The English words whose meaning was there before.
    """

    text: str
    start: int
    end: int
    places: tuple[int, ...]


# None if the side offers no chance for a change of this kind.
Changer = Callable[[Side, Lexicon, random.Random], Change | None]


def _replaced(side: Side, units: Sequence[Unit], new: str) -> Change:
    """The side with `new`, which may be empty, in place of a run of its units."""
    before, after = side.text[: units[0].start], side.text[units[-1].end :]
    if not new and not after[:1].isalpha():
        before = before.rstrip()
    if not before and new:
        new = _capitalised(new)
    elif not before:
        after = _capitalised(after.lstrip(" ,"))
    places = tuple(unit.place for unit in units)
    return Change(before + new + after, len(before), len(before) + len(new), places)


def _inserted(side: Side, unit: Unit, new: str, after: bool) -> Change:
    space = "" if tokens.is_unspaced(new) else " "
    if after:
        head, tail = side.text[: unit.end] + space, side.text[unit.end :]
    else:
        head, tail = side.text[: unit.start], space + side.text[unit.start :]
    return Change(head + new + tail, len(head), len(head) + len(new), ())


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def _span(side: Side, rng: random.Random) -> Sequence[Unit]:
    """A few units in a row, with a content word among them and another outside; or none."""
    length = rng.randint(2, _LONGEST_SPAN)
    first = rng.randint(0, max(len(side.units) - length, 0))
    units = side.units[first : first + length]
    return units if 0 < sum(unit.is_content for unit in units) < len(side.content) else ()


def _substituted(
    side: Side, options: dict[Unit, list[list[str]]], lexicon: Lexicon, rng: random.Random
) -> Change | None:
    """One unit gives way to one of its options. Rare words are preferred, for variety."""
    units = [unit for unit, words in options.items() if words]
    if not units:
        return None
    weights = [(1 + lexicon.count(unit.gloss.lower())) ** -0.7 for unit in units]
    [unit] = rng.choices(units, weights)
    new = rng.choice(rng.choice(options[unit]))
    return None if new.lower() == side.form(unit).lower() else _replaced(side, [unit], new)


def negation_lost(side: Side, _: Lexicon, rng: random.Random) -> Change | None:
    units = [unit for unit in side.units if unit.gloss.lower() in _NEGATIONS]
    if not units:
        return None
    if side.language == ENGLISH and (found := _CONTRACTION.search(side.text)):
        verb = found[1] or found[2]
        inside = [unit for unit in side.units if found.start() <= unit.start < found.end()]
        return _replaced(side, inside, _UNCONTRACTED.get(verb.lower(), verb))
    return _replaced(side, [rng.choice(units)], "")


def negation_added(side: Side, lexicon: Lexicon, rng: random.Random) -> Change | None:
    auxiliaries = [unit for unit in side.units if unit.gloss.lower() in _AUXILIARIES]
    if side.language == ENGLISH and auxiliaries:
        if any(unit.gloss.lower() in _NEGATIONS for unit in side.units):
            return None
        negation = rng.choice(["not"] * 5 + ["never"])
        return _inserted(side, rng.choice(auxiliaries), negation, after=True)
    verbs = auxiliaries + [unit for unit in side.content if unit.gloss.endswith("ed")]
    if not (units := verbs or side.content[:1]):
        return None
    unit = rng.choice(units)
    if side.language == ENGLISH:
        negation = rng.choice(["never", "not"] if verbs else ["do not", "no", "not"])
        return _inserted(side, unit, negation, after=False)
    forms = lexicon.forms(side.language, ["not"])
    return _inserted(side, unit, rng.choice(forms[0]), rng.random() < 0.5) if forms else None


def opposite(side: Side, lexicon: Lexicon, rng: random.Random) -> Change | None:
    def options(unit: Unit) -> list[list[str]]:
        contrasts = lexicon.contrasts.get(unit.gloss.lower(), [])
        if side.language != ENGLISH:
            return lexicon.forms(side.language, contrasts)
        return [[word.title() if unit.gloss.istitle() else word] for word in contrasts]

    units = [unit for unit in side.units if unit.gloss.lower() not in _MOSTLY_GRAMMAR]
    return _substituted(side, {unit: options(unit) for unit in units}, lexicon, rng)


def related_word(side: Side, lexicon: Lexicon, rng: random.Random) -> Change | None:
    units = rng.sample(side.content, min(len(side.content), 3))
    options = {u: lexicon.forms(side.language, lexicon.related(u.gloss.lower())) for u in units}
    return _substituted(side, options, lexicon, rng)


def name_swapped(side: Side, lexicon: Lexicon, rng: random.Random) -> Change | None:
    names = [lexicon.names[side.language]]
    return _substituted(side, {unit: names for unit in side.units if unit.is_name}, lexicon, rng)


def word_dropped(side: Side, _: Lexicon, rng: random.Random) -> Change | None:
    return _replaced(side, [rng.choice(side.content)], "") if len(side.content) > 1 else None


def modifier_dropped(side: Side, _: Lexicon, rng: random.Random) -> Change | None:
    """Drops an adjective, an adverb or the like, which leaves the text fluent."""
    places = {unit.place for unit in side.content}
    units = [
        unit
        for unit in side.content
        if unit.gloss.islower() and (unit.gloss.endswith("ly") or unit.place + 1 in places)
    ]
    return _replaced(side, [rng.choice(units)], "") if units and len(places) > 1 else None


def verb_dropped(side: Side, _: Lexicon, rng: random.Random) -> Change | None:
    """Drops a verb, going by its ending or the word before it, even if it is a common one."""
    after = {unit.place + 1 for unit in side.units if unit.gloss.lower() in _BEFORE_VERBS}
    units = [
        unit
        for unit in side.content
        if unit.gloss.islower() and (unit.gloss.endswith("ed") or unit.place in after)
    ]
    units += [unit for unit in side.units if unit.gloss in _COMMON_VERBS]
    return _replaced(side, [rng.choice(units)], "") if units and len(side.content) > 1 else None


def phrase_dropped(side: Side, _: Lexicon, rng: random.Random) -> Change | None:
    units = _span(side, rng)
    return _replaced(side, units, "") if units else None


def word_invented(side: Side, lexicon: Lexicon, rng: random.Random) -> Change | None:
    if not side.content:
        return None
    word = rng.choice(lexicon.content[side.language])
    return _inserted(side, rng.choice(side.content), word, after=rng.random() < 0.3)


def phrase_invented(side: Side, lexicon: Lexicon, rng: random.Random) -> Change | None:
    donor = rng.choice(lexicon.sides[side.language])
    units = _span(donor, rng)
    if not (units and side.content):
        return None
    phrase = donor.text[units[0].start : units[-1].end]
    return _inserted(side, rng.choice(side.content), phrase, after=True)


def slip(side: Side, lexicon: Lexicon, rng: random.Random) -> Change | None:
    """A change that leaves the meaning, so that the model does not take all roughness for error."""
    dispensable = [unit for unit in side.units if unit.gloss.lower() in _DISPENSABLE]
    draw = rng.random()
    if draw < 0.2:
        recased = rng.choice([side.text.lower(), side.text.title(), side.text])
        return Change(recased.rstrip(".。 "), 0, 0, ())
    if draw < 0.6 or side.language == ENGLISH:
        return _replaced(side, [rng.choice(dispensable)], "") if dispensable else None
    synonyms = {u: lexicon.forms(side.language, [u.gloss.lower()]) for u in side.content}
    return _substituted(side, synonyms, lexicon, rng)


# Each kind of error, and how often it is tried. A lost negation is seldom possible.
ERRORS: dict[Changer, float] = {
    negation_lost: 4,
    negation_added: 0.8,
    opposite: 3,
    related_word: 2,
    name_swapped: 1,
    word_dropped: 3,
    phrase_dropped: 0.6,
    word_invented: 1.2,
    phrase_invented: 0.3,
}
# The kinds that are hardest to find, of which some pairs get a second copy.
SUBTLE_ERRORS: dict[Changer, float] = {modifier_dropped: 3, verb_dropped: 2}
