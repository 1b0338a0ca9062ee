"""The glossary from one language into another, and what it finds in a segment."""

import bisect
import collections
import re
from collections.abc import Iterable, Sequence

from qe_tf.checks.glossary import words
from qe_tf.checks.glossary.table import Heading, Row
from qe_tf.checks.glossary.terms import Index, Match, Term, Translation
from qe_tf.checks.rules import languages, markup, pieces
from qe_tf.checks.rules.pair import Pair
from qe_tf.core.findings import Finding, Span

_NOTE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]|（[^（）]*）")
_BETWEEN_TERMS = r"[\n|;；｜]|\s/\s"
# These separate translations too, unless the source term has one, as "I/O" does.
_MAY_SEPARATE = ",/、，／،"
# A sentence is no term. The limit keeps the search of a segment linear.
_LONGEST_TERM = 200
# This much of a column helps to tell the language of a segment that is too short to identify.
_SAMPLE_TERMS = 30


class Direction:
    """The terms under one heading, each with its translations under another."""

    def __init__(self, rows: Iterable[Row], source: Heading, target: Heading) -> None:
        self._source, self._target = source, target
        self._translations: dict[Term, list[Term]] = collections.defaultdict(list)
        self._sources: dict[Term, list[Term]] = collections.defaultdict(list)
        for row in rows:
            for term, translation in _entries(row, source, target):
                self._translations[term].append(translation)
                self._sources[translation].append(term)
        self._samples = {source: _sample(self._translations), target: _sample(self._sources)}
        self._indexes: dict[tuple[Heading, str], Index] = {}

    def find(self, pair: Pair) -> list[Match]:
        """The terms in the source."""
        src = markup.without_markup(pair.src)
        language = self._language(self._source, pair.src_language, src)
        return self._index(self._source, language).find(words.split(src))

    def check(self, pair: Pair, matches: Sequence[Match]) -> list[Finding]:
        """A finding for each of the source's terms that the translation lacks."""
        mt = markup.without_markup(pair.mt)
        language, mt_words = self._language(self._target, pair.tgt_language, mt), words.split(mt)
        translation = Translation(mt_words, language)
        in_mt = self._index(self._target, language).find(mt_words)
        spans = collections.defaultdict(list)
        for match in matches:
            spans[tuple(match.terms)].append(Span("src", match.start, match.end))
        return [
            Finding("glossary", self._message(terms), tuple(where))
            for terms, where in spans.items()
            if not any(self._is_translated(term, translation, in_mt) for term in terms)
        ]

    def _language(self, heading: Heading, code: str, text: str) -> str:
        locale = languages.known(heading.language or code, text)
        locale = locale or languages.likeliest(f"{text} {self._samples[heading]}")
        return locale.language if locale else ""

    def _index(self, heading: Heading, language: str) -> Index:
        if (heading, language) not in self._indexes:
            # Only a translation of several words can hold another.
            phrases = (term for term in self._sources if len(term.words) > 1)
            terms = self._translations if heading == self._source else phrases
            self._indexes[heading, language] = Index(terms, language)
        return self._indexes[heading, language]

    def _is_translated(self, term: Term, translation: Translation, in_mt: Sequence[Match]) -> bool:
        uses = (use for allowed in self._translations[term] for use in translation.uses(allowed))
        return any(not self._is_part_of_another(term, start, end, in_mt) for start, end in uses)

    def _is_part_of_another(self, term: Term, start: int, end: int, in_mt: Sequence[Match]) -> bool:
        """Whether `start:end` is inside an unrelated term, as 文件 (file) is in 文件夹 (folder)."""
        before = bisect.bisect(in_mt, start, key=lambda match: match.start)
        if not before:
            return False
        match = in_mt[before - 1]
        if match.end < end or (match.start, match.end) == (start, end):
            return False
        sources = (source for other in match.terms for source in self._sources[other])
        return all(words.folded(term.text) not in words.folded(other.text) for other in sources)

    def _message(self, terms: Sequence[Term]) -> str:
        allowed = dict.fromkeys(found for term in terms for found in self._translations[term])
        if all(found.text == terms[0].text for found in allowed):
            return f"The glossary says to keep “{terms[0].text}” as it is."
        listing = pieces.quoted("", [pieces.Piece(0, 0, "", found.text) for found in allowed])
        return f"The glossary translates “{terms[0].text}” as {listing}."


def _entries(row: Row, source: Heading, target: Heading) -> list[tuple[Term, Term]]:
    """Each of the row's source terms with each translation that it may have."""
    src, tgt = row.cells.get(source, ""), row.cells.get(target, "")
    if row.is_kept:
        # A name may be written only once in a row of many languages.
        spellings = [cell for heading, cell in row.cells.items() if heading.side != "target"]
        names = [Term(text, is_name=True) for text in _terms(src or "\n".join(spellings))]
        return [(name, name) for name in names]
    translations = _terms(tgt, "".join(mark for mark in _MAY_SEPARATE if mark not in src))
    entries = []
    for text in _terms(src):
        if translations == [text]:
            # "Page" may be an ordinary word of both languages, whose capital comes and goes.
            is_name = " " in text or not text.istitle()
            entries.append((Term(text, is_name=True), Term(text, is_name)))
        else:
            entries += [(Term(text), Term(translation)) for translation in translations]
    return entries


def _terms(cell: str, separators: str = "") -> list[str]:
    """The terms in a cell, without markup, notes in brackets, quotes or closing punctuation."""
    bare = _NOTE.sub("", markup.without_markup(cell))
    parts = re.split("|".join([_BETWEEN_TERMS, *separators]), bare)
    texts = (" ".join(part.split()).strip('"“”„«»* ').rstrip(".…:") for part in parts)
    return [text for text in texts if any(map(str.isalnum, text)) and len(text) <= _LONGEST_TERM]


def _sample(terms: Iterable[Term]) -> str:
    return " ".join([term.text for term in terms if not term.is_name][:_SAMPLE_TERMS])
