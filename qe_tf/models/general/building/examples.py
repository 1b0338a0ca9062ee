"""Labelled pairs to learn from: real ones from the corpus, and synthetic ones made from it."""

import dataclasses
import math
import random
from collections.abc import Iterator, Sequence

import numpy as np

from qe_tf.data import catalogue
from qe_tf.models.general.building import errors
from qe_tf.models.general.building.alignment import ENGLISH, AlignedPair, Side
from qe_tf.models.general.building.corpus import Corpus
from qe_tf.models.general.building.lexicon import Lexicon
from qe_tf.models.general.states import StateReader
from qe_tf.text import corpus as token_arrays
from qe_tf.text import tokens, word_tags

CORRECT, SLIP, UNRELATED = "correct", "slip", "unrelated"
# MLQE-PE's rows count as errors of meaning, or as free of them, only where both its labels agree.
_BAD_ASSESSMENT, _BAD_HTER = -1.2, 0.3
_GOOD_ASSESSMENT, _GOOD_HTER = 0.3, 0.1
_POST_EDITS_OF_EACH_PAIR = 4500
_LONGEST_PHRASE, _TRIES_AT_A_PHRASE = 7, 5
# Shares of the correct pairs.
_PHRASES, _SUBTLE, _SLIPS, _UNRELATED, _WITHOUT_ENGLISH = 0.3, 0.35, 0.15, 0.01, 0.2
# Errors are mostly in the translation. The rest teach the reverse error, in fluent text.
_ERRORS_IN_TRANSLATION, _SUBTLE_IN_TRANSLATION = 0.7, 0.6


@dataclasses.dataclass(frozen=True)
class Example:
    """A pair and what is known of it. An unknown label is NaN or None.

    Attributes:
        src: The source.
        mt: The translation.
        kind: The public data set that it is from, or the kind of synthetic change.
        error: 1 if its meaning is wrong, and 0 if not.
        wrong_words: The same for each source word and then each translated word, [words].
        gap: The position among those of the word before a cut, or after one at the start.
        hter: How much it was edited.
        edited_words: How much each translated word was, [its words].
        assessment: Its direct assessment, as a z-score.
    """

    src: str
    mt: str
    kind: str
    error: float = math.nan
    wrong_words: np.ndarray | None = None
    gap: int | None = None
    hter: float = math.nan
    edited_words: np.ndarray | None = None
    assessment: float = math.nan

    @property
    def is_real(self) -> bool:
        """Whether it is a machine's translation, labelled by people."""
        return self.kind in catalogue.DATASETS


def real(corpus: Corpus) -> Iterator[Example]:
    """MLQE-PE's and WMT21's rows."""
    for pair, rows in corpus.post_edits.items():
        mt, pe = (token_arrays.Corpus.of_text(rows.text(side)) for side in ("mt", "pe"))
        edits = mt.split(word_tags.word_edits(mt, pe))
        labels = zip(rows.gold, corpus.assessments[pair], edits, strict=True)
        for src, text, (hter, z, edited) in zip(
            rows.text("src"), rows.text("mt"), labels, strict=True
        ):
            is_bad = z < _BAD_ASSESSMENT and hter > _BAD_HTER
            is_good = z > _GOOD_ASSESSMENT and hter < _GOOD_HTER
            error = float(is_bad) if is_bad or is_good else math.nan
            yield Example(
                src, text, f"mlqe-pe-{pair}", error, hter=hter, edited_words=edited, assessment=z
            )
    for pair, rows in corpus.critical.items():
        for src, text, error in zip(rows.text("src"), rows.text("mt"), rows.gold, strict=True):
            yield Example(src, text, f"wmt21-critical-{pair}", error)


def correct_pairs(corpus: Corpus, reader: StateReader, seed: int) -> list[AlignedPair]:
    """NTREX's translations and MLQE-PE's post-edits, and short phrases cut from them."""
    triples = [
        (english, line, language)
        for language, lines in corpus.parallel.items()
        if language != ENGLISH
        for english, line in zip(corpus.parallel[ENGLISH], lines, strict=True)
    ]
    for pair, rows in corpus.post_edits.items():
        source, target = pair.split("-")
        both = list(zip(rows.text("src"), rows.text("pe"), strict=True))[:_POST_EDITS_OF_EACH_PAIR]
        triples += [(s, p, target) if source == ENGLISH else (p, s, source) for s, p in both]
    # MLQE-PE spaces its Chinese out, as users do not.
    triples = [(a, b.replace(" ", "") if code == "zh" else b, code) for a, b, code in triples]
    sentences, rng = _aligned(triples, reader), random.Random(seed)
    phrases = (_phrase(pair, rng) for pair in sentences if rng.random() < _PHRASES)
    return sentences + _aligned([*dict.fromkeys(filter(None, phrases))], reader)


def lexicon_of(pairs: Sequence[AlignedPair], reader: StateReader) -> Lexicon:
    english = {pair.english.text: pair.english for pair in pairs}
    return Lexicon(pairs, zip(english.values(), reader.states(list(english)), strict=True))


def synthetic(pairs: Sequence[AlignedPair], lexicon: Lexicon, seed: int) -> Iterator[Example]:
    """Each correct pair, and a copy with an error. Some get another, or one with a slip."""
    rng = random.Random(seed)
    translations: dict[str, list[Side]] = {}
    for pair in pairs:
        translations.setdefault(pair.english.text, []).append(pair.other)
    for pair in pairs:
        sides = [pair.english, pair.other]
        third = rng.choice(translations[pair.english.text])
        if rng.random() < _WITHOUT_ENGLISH and third is not pair.other:
            sides[0] = third
        rng.shuffle(sides)
        yield _correct(sides[0].text, sides[1].text, CORRECT)
        if rng.random() < _SLIPS and (slip := errors.slip(sides[1], lexicon, rng)):
            src, mt = rng.sample([sides[0].text, slip.text], 2)
            yield _correct(src, mt, SLIP)
        if rng.random() < _UNRELATED:
            yield Example(
                sides[0].text, rng.choice(lexicon.sides[sides[1].language]).text, UNRELATED, 1
            )
        yield from _with_error(sides, errors.ERRORS, _ERRORS_IN_TRANSLATION, lexicon, rng)
    for pair in pairs:
        if rng.random() < _SUBTLE:
            sides = rng.sample(pair, 2)
            yield from _with_error(
                sides, errors.SUBTLE_ERRORS, _SUBTLE_IN_TRANSLATION, lexicon, rng
            )


def _aligned(triples: Sequence[tuple[str, str, str]], reader: StateReader) -> list[AlignedPair]:
    """The pairs of English, another text and its language, but for any with a blank side."""
    triples = [triple for triple in triples if all(map(str.strip, triple))]
    english = {text: Side.english(text) for text, _, _ in triples}
    states = zip(*(reader.states([t[side] for t in triples]) for side in (0, 1)), strict=True)
    return [
        AlignedPair.of(english[text], other, language, own)
        for (text, other, language), own in zip(triples, states, strict=True)
    ]


def _phrase(pair: AlignedPair, rng: random.Random) -> tuple[str, str, str] | None:
    """A heading-like piece of the pair. The corpus has only whole sentences, and jobs do not."""
    places = [unit.place for unit in pair.english.content]
    spans = [(a, b) for a in places for b in places if 0 <= b - a < _LONGEST_PHRASE]
    tried = rng.sample(spans, min(len(spans), _TRIES_AT_A_PHRASE))
    for first, last in sorted(tried, key=lambda span: span[0] - span[1]):
        if found := pair.phrase(first, last):
            english, other = (text[:1].upper() + text[1:] for text in found)
            return english.title() if rng.random() < 0.2 else english, other, pair.other.language
    return None


def _correct(src: str, mt: str, kind: str) -> Example:
    words = len(tokens.tokenise(src)) + len(tokens.tokenise(mt))
    return Example(src, mt, kind, 0, np.zeros(words, np.float16))


def _with_error(
    sides: Sequence[Side],
    kinds: dict[errors.Changer, float],
    in_translation: float,
    lexicon: Lexicon,
    rng: random.Random,
) -> Iterator[Example]:
    """A copy in which the second side has an error of one of these kinds, if one can be made.

    That side is the translation with the chance `in_translation`, and otherwise the source.
    """
    kept, side = sides
    # A weighted shuffle, after Efraimidis and Spirakis.
    for changer in sorted(kinds, key=lambda kind: -(rng.random() ** (1 / kinds[kind]))):
        if (change := changer(side, lexicon, rng)) and change.text.strip():
            lost = [(unit.start, unit.end) for unit in kept.units if unit.place in change.places]
            texts = [kept.text, change.text]
            marks = [_marks(kept.text, lost), _marks(change.text, [(change.start, change.end)])]
            order = 1 if rng.random() < in_translation else -1
            src, mt = texts[::order]
            gap = None
            if change.start == change.end:
                before = len(tokens.tokenise(change.text[: change.start]))
                gap = max(before - 1, 0) + (len(marks[0]) if order == 1 else 0)
            yield Example(src, mt, changer.__name__, 1, np.concatenate(marks[::order]), gap)
            return


def _marks(text: str, spans: Sequence[tuple[int, int]]) -> np.ndarray:
    """1 for the words in the spans, NaN for those that touch one, and 0 for the rest."""
    words = tokens.with_offsets(text)
    marks = np.zeros(len(words), np.float16)
    for index, word in enumerate(words):
        if any(start < word.end and word.start < end and start < end for start, end in spans):
            marks[index] = 1
        elif any(start - 1 <= word.end and word.start <= end + 1 for start, end in spans):
            marks[index] = np.nan
    return marks
