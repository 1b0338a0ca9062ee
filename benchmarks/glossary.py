"""False alarms, recall and speed of `glossary`: python -m benchmarks.glossary --data=DIR

The terms in glossary.tsv and below are model-written, so the translators never saw them, and
often chose another word. A warning may be a false alarm only where the translation has the term's
stem. Recall is the share of uses that are warned once each term has the next one's translation.
"""

import csv
import random
import re
import tempfile
import time
from pathlib import Path

from absl import app, flags

from benchmarks.checks import ntrex, trials
from qe_tf import Glossary
from qe_tf.checks.glossary.words import unaccented

# The terms were tried on NTREX's lines before this one during development.
_FIRST_TEST_LINE = 1000
_SOFTWARE = {
    "en": "user|account|field|file|page|record|report|password|permission|Salesforce",
    "de": "Benutzer|Account|Feld|Datei|Seite|Datensatz|Bericht|Kennwort|Berechtigung|Salesforce",
    "ja": "ユーザ|取引先|項目|ファイル|ページ|レコード|レポート|パスワード|権限|Salesforce",
}
_PUBLIC_OFFICE = {
    "ja": "申請|住所|保険|税|子ども|医療機関|書類|世帯|窓口|手続き",
    "en": "application;apply|address|insurance|tax|child|medical institution|document|household|"
    "counter|procedure",
}
_MANY_TERMS = 50_000


def _glossary(sources, targets):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "terms.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("source", "target"), *zip(sources, targets, strict=True)])
        return Glossary.read(path)


def _has_stem(term, text):
    stems = (unaccented(word)[: max(len(word) - 2, 4)] for word in term.split())
    return all(stem in unaccented(text) for stem in stems)


def _counts(segments, sources, targets):
    """Uses of a term, and how many are warned: in all, despite the stem, and with wrong terms."""

    def findings(translations):
        found = _glossary(sources, translations).check(segments)
        return [(mt, one) for mt, row in zip(segments.mt, found, strict=True) for one in row]

    warned = findings(targets)
    doubtful = sum(
        any(_has_stem(term, mt) for term in re.findall("“(.*?)”", found.message)[1:])
        for mt, found in warned
    )
    uses = findings(["0zzz0"] * len(sources))
    return len(uses), len(warned), doubtful, len(findings(targets[1:] + targets[:1]))


def _print(name, uses, *counts):
    print(name, uses, *(f"{100 * count / uses:.1f}" for count in counts), sep="\t", flush=True)


def _speed(segments):
    """Terms of one to three of the text's own words, so that nearly every word is in some."""
    generator = random.Random(0)

    def terms(texts):
        words = sorted({word for text in texts for word in re.findall(r"[^\W\d]{4,}", text)})
        sizes = generator.choices([1, 2, 3], [1, 6, 3], k=_MANY_TERMS)
        return [" ".join(generator.sample(words, size)) for size in sizes]

    sources, targets = terms(segments.src), terms(segments.mt)
    start = time.process_time()
    glossary = _glossary(sources, targets)
    glossary.check(segments.take([0]))
    print(f"{_MANY_TERMS:,} terms: {time.process_time() - start:.1f} s to read and index")
    for when in ("at first", "once its words have been seen"):
        start = time.process_time()
        glossary.check(segments)
        print(f"{1e3 * (time.process_time() - start) / len(segments):.2f} ms a segment {when}")


def main(_):
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    news = {code: terms for code, *terms in (line.split("\t") for line in lines)}
    sets = dict(ntrex(Path(flags.FLAGS.data, "ntrex")))
    _speed(sets["NTREX en-de"])
    print("set", "uses", "warned, %", "despite the stem, %", "wrong terms caught, %", sep="\t")
    for name, segments in sets.items():
        terms = news[segments.src_language[0]], news[segments.tgt_language[0]]
        _print(name, *_counts(segments.take(slice(_FIRST_TEST_LINE, None)), *terms))
    for name, segments in trials(Path(flags.FLAGS.trials)) if flags.FLAGS.trials else ():
        codes = segments.src_language[0], segments.tgt_language[0]
        table = _SOFTWARE if codes[0] == "en" else _PUBLIC_OFFICE
        _print(name, *_counts(segments, *(table[code].split("|") for code in codes)))


if __name__ == "__main__":
    app.run(main)
