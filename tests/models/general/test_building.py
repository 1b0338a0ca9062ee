import random
import zlib

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from qe_tf.data import catalogue, synthetic
from qe_tf.models.general.building import corpus, errors, examples, training
from qe_tf.models.general.building.alignment import AlignedPair, Side
from qe_tf.text import tokens

WIDTH = 96
# A made-up language, in which each English word is written backwards.
ENGLISH = [
    *synthetic.job(150).src,
    *("The pump is not safe in Oslo.", "We can't open the large valve.", "It is a small valve."),
    *("They close the dangerous pump in Lima.", "The price will increase."),
]


def backwards(text):
    return " ".join(word[::-1] for word in tokens.tokenise(text))


class Reader:
    """Gives a word the same random state whichever way it is written."""

    def states(self, texts):
        for text in texts:
            keys = [min(w.lower(), w.lower()[::-1]) for w in tokens.tokenise(text)]
            words = [np.random.default_rng(zlib.crc32(k.encode())).normal(size=WIDTH) for k in keys]
            yield np.array([np.mean(words, axis=0), *words], np.float16)


@pytest.fixture(scope="module")
def pairs():
    parallel = {"en": ENGLISH, "xx": [*map(backwards, ENGLISH)]}
    return examples.correct_pairs(corpus.Corpus({}, {}, {}, parallel), Reader(), seed=0)


@pytest.fixture(scope="module")
def lexicon(pairs):
    return examples.lexicon_of(pairs, Reader())


def test_each_unit_is_the_translation_of_its_gloss(pairs):
    units = [(pair.other, unit) for pair in pairs for unit in pair.other.content]
    assert len(units) > 300
    assert all(side.form(unit).lower() == unit.gloss[::-1].lower() for side, unit in units)


def test_characters_that_choose_one_word_are_one_unit():
    axes = np.tile(np.eye(3), 3)
    states = axes[[2, 0, 1]], axes[[2, 0, 0, 1, 1, 1]]
    pair = AlignedPair.of(Side.english("safe pump"), "安全ポンプ", "ja", states)
    assert [pair.other.form(unit) for unit in pair.other.units] == ["安全", "ポンプ"]
    assert pair.phrase(1, 1) == ("pump", "ポンプ")


@pytest.mark.parametrize(
    ("changer", "before", "after"),
    [
        (errors.negation_lost, "It is not safe.", {"It is safe."}),
        (errors.negation_lost, "We can't open it.", {"We can open it."}),
        (errors.negation_lost, "We won't go.", {"We will go."}),
        (errors.negation_added, "It is safe.", {"It is not safe.", "It is never safe."}),
        (errors.opposite, "A dangerous pump.", {"A safe pump."}),
        (errors.word_dropped, "Large pumps leak.", {"Pumps leak.", "Large leak.", "Large pumps."}),
    ],
)
def test_an_error_is_what_its_name_says(lexicon, changer, before, after):
    side = Side.english(before)
    assert {changer(side, lexicon, random.Random(seed)).text for seed in range(40)} == after


def test_an_opposite_is_translated_for_another_language(pairs, lexicon):
    [side] = [pair.other for pair in pairs if pair.english.text == "It is a small valve."]
    assert errors.opposite(side, lexicon, random.Random(0)).text == "tI si a egral evlav ."


@pytest.mark.parametrize("seed", range(3))
def test_the_marked_words_are_the_changed_ones(pairs, lexicon, seed):
    def key(word):
        return min(word.lower(), word.lower()[::-1])

    made = list(examples.synthetic(pairs, lexicon, seed))
    assert {example.error for example in made if example.kind in ("correct", "slip")} == {0}
    replaced = [e for e in made if e.kind in ("opposite", "name_swapped", "word_dropped")]
    assert len(replaced) > 50
    for example in replaced:
        src, mt = ([*map(key, tokens.tokenise(text))] for text in (example.src, example.mt))
        assert len(example.wrong_words) == len(src + mt)
        unmatched = {word for word in set(src) ^ set(mt) if word.isalpha() and len(word) > 1}
        marks = zip(src + mt, example.wrong_words, strict=True)
        assert unmatched <= {word for word, mark in marks if mark != 0}


def test_training_learns_to_find_errors_in_new_pairs(pairs, lexicon):
    def encoded(own):
        made = [*examples.synthetic(own, lexicon, seed=0)]
        return training.EncodedExamples.of(made, Reader())

    seen, new = encoded(pairs[::2]), encoded(pairs[1::2])
    with seen.states, new.states:
        network = training.train_network(seen, training.Recipe(batch_size=16), seed=0)
        log_odds = new.outputs(network).meaning_log_odds
    assert roc_auc_score([example.error for example in new.examples], log_odds) > 0.85


def test_nothing_that_judges_the_model_is_trained_on(real):
    judged = [real(f"wmt21-critical-{pair}").dev for pair in catalogue.CRITICAL_ERROR_PAIRS]

    def sources(sets):
        return {source for segments in sets for source in segments.src}

    trained, held = (sources(corpus.critical_errors(held).values()) for held in (False, True))
    assert len(trained) > 8000
    assert not trained & held
    assert not (trained | held) & sources(judged)
    assert not {"et-en", "si-en"} & set(corpus.POST_EDITED_PAIRS)
