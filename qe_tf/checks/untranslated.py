"""Translations left in the source language, told apart from names and codes rightly left."""

import dataclasses
import re
from collections.abc import Callable
from typing import Self

import numpy as np

from qe_tf.checks import rules
from qe_tf.checks.protocol import Assessment, LearnedCheck
from qe_tf.core.findings import Finding
from qe_tf.core.segments import Segments
from qe_tf.text import sentences
from qe_tf.text.bitext import Bitext
from qe_tf.text.corpus import Corpus, hash_combine
from qe_tf.text.hashed_counts import HashedCounts

_FINDING = Finding("untranslated", "Words that are usually translated are left as in the source.")
# Addresses, paths, file names and identifiers.
_CODE = re.compile(r"(?<!\S)\S*?(?:://|\w[@_\\/]\w|[a-z]\.[a-z]{2}|--\w)\S*")
# If the training translations keep this share of ordinary words, both sides are in one language.
_SAME_LANGUAGE_SHARE = 0.6
# A suspect keeps this share of its words, and a copy this share of those that are to be translated.
_SUSPECT_SHARE, _COPIED_SHARE = 0.7, 0.8
# Prose has at least this share of words that are to be translated.
_PROSE_SHARE = 0.3
# A title or citation has this many capitalised words, and at least this share of them.
_TITLE_WORDS, _TITLE_SHARE = 4, 0.6
# Editors often keep one. This is about the mean HTER of the copies in MLQE-PE's en-de training set.
_TITLE_BADNESS = 0.35


@dataclasses.dataclass(frozen=True, eq=False)
class Untranslated(LearnedCheck):
    """Knows which words the editors translate.

    Attributes:
        kept: For each source word, how often it occurs and how often the final text has it too.
    """

    kept: HashedCounts

    @classmethod
    def fit(cls, train: Segments) -> Self | None:
        """None if both sides are in one language."""
        source, final = map(Corpus.of_text, (train.text("src"), train.pe or train.text("mt")))
        kept = _is_kept(source, final)
        ordinary = _mask(source, _is_word) & _mask(source, _is_lower_case)
        if kept[ordinary].sum() > _SAME_LANGUAGE_SHARE * ordinary.sum():
            return None
        return cls(HashedCounts.count(source.keys(str), kept))

    @classmethod
    def untrained(cls) -> Self:
        """Knows no words, and so takes those in lower case to need translating."""
        return cls(HashedCounts.count(np.zeros(0, np.uint64), np.zeros(0)))

    def assess(self, segments: Segments) -> Assessment:
        text, badness = Bitext.of(segments), np.zeros(len(segments))
        is_word = _mask(text.src, _is_word)
        kept_words = text.src.total(_is_kept(text.src, text.mt) & is_word)
        suspects = np.flatnonzero(kept_words > _SUSPECT_SHARE * text.src.total(is_word))
        if len(suspects):
            prose = [_prose(segments.text("src")[row]) for row in suspects]
            badness[suspects] = self._badness(prose, text.mt.take(suspects))
        return Assessment.of(_FINDING, badness > 0, floor=badness)

    def _badness(self, prose: list[str], mt: Corpus) -> np.ndarray:
        """How bad each translation is for being a copy, from 0 (it is none) to 1."""
        src = Corpus.of_text(prose)
        is_word, is_lower_case = _mask(src, _is_word), _mask(src, _is_lower_case)
        seen, kept = self.kept[src.keys(str)].T
        usually_translated = is_word & (seen >= 2) & (kept < seen / 2)
        to_translate = usually_translated | (is_word & is_lower_case & (kept == 0))
        words, due, known = map(src.total, (is_word, to_translate, usually_translated))

        # Capitalised words may form a name, so alone they count only if all are usually translated.
        is_prose = (src.total(to_translate & is_lower_case) > 0) & (due >= 2)
        is_prose &= due >= _PROSE_SHARE * words
        is_sentence = (known > 0) & (words > 2) & [*map(sentences.ends_sentence, prose)]
        has_known_word = src.total(usually_translated & is_lower_case) > 0
        is_label = (known == words) | (has_known_word & (due >= words / 2))
        left = src.total(to_translate & _is_kept(src, mt))
        is_copy = (is_prose | is_sentence | is_label) & (due > 0) & (left >= _COPIED_SHARE * due)

        capitalised = src.total(is_word & _mask(src, str.istitle))
        is_title = (capitalised >= _TITLE_WORDS) & (capitalised >= _TITLE_SHARE * words)
        return is_copy * np.where(is_title, _TITLE_BADNESS, 1)


def _prose(source: str) -> str:
    """Without markup and codes, and in lower case if it is a sentence in capitals."""
    source = _CODE.sub(" ", rules.without_markup(source))
    return source.lower() if source.isupper() and len(source.split()) > 3 else source


def _is_kept(source: Corpus, translation: Corpus) -> np.ndarray:
    """For each source token, whether its row's translation has it too."""
    present = HashedCounts.count(hash_combine(translation.keys(), translation.row))
    return present[hash_combine(source.keys(), source.row)][:, 0] > 0


def _mask(corpus: Corpus, test: Callable[[str], bool]) -> np.ndarray:
    return corpus.each(test).astype(bool)


def _is_word(token: str) -> bool:
    return token[0].isalpha() and not any(map(str.isdigit, token))


def _is_lower_case(word: str) -> bool:
    """Or of a script without case: not the look of a name."""
    return word == word.lower() and (len(word) > 1 or not word.isascii())
