"""The default model without an encoder, and the parts that it is made of."""

import dataclasses
import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import Ridge

from qe_tf import Segments
from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.state import pack, unpack
from qe_tf.data import catalogue, synthetic
from qe_tf.metrics import words
from qe_tf.models import Stack
from qe_tf.models.stack import ngram_ridge, text_features
from qe_tf.models.stack.blend import Blend
from qe_tf.models.stack.edit_memory import EditMemory
from qe_tf.models.stack.risk_calibration import RiskCalibration
from qe_tf.text import hter, word_tags
from qe_tf.text.bitext import Bitext
from qe_tf.text.corpus import Corpus


def job(rows, seed=0):
    segments = synthetic.job(rows, seed=seed)
    return segments.replace(labels=hter.hter(segments.mt, segments.pe))


def bad_words(segments):
    return word_tags.bad_words(Corpus.of_text(segments.mt), Corpus.of_text(segments.pe)) > 0


@pytest.fixture(scope="module")
def trained():
    return Stack(folds=3).fit(job(600), None)


@pytest.fixture(scope="module")
def new():
    return job(300, seed=1)


def test_a_score_depends_on_its_segment_alone(trained, new):
    together = trained.predict(new)
    for row in (0, 17, 299):
        alone = trained.predict(new.take([row]))
        np.testing.assert_allclose(alone.score, together.score[row], atol=1e-9)
        np.testing.assert_allclose(alone.word_risk[0], together.word_risk[row], atol=1e-9)


def test_threads_share_a_reloaded_model(trained, new):
    loaded = Stack.from_state(trained.state(), folds=3)
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(loaded.predict, [new] * 4):
            np.testing.assert_array_equal(found.score, trained.predict(new).score)


def test_word_risks_are_chances(trained, new):
    bad, risk = bad_words(new), np.concatenate(trained.predict(new).word_risk)
    assert words.calibration_error(bad, risk) < 0.03
    assert words.mcc(bad, risk, 0.5) > 0.5


@pytest.mark.parametrize("saved", ["text/word_names", "text/blend/column_names"])
def test_an_unknown_column_is_refused_on_loading(trained, saved):
    state = trained.state()
    state[saved] = pack(["withdrawn", *unpack(state[saved])[1:]])
    with pytest.raises(DataError, match="a column, withdrawn,"):
        Stack.from_state(state)


def test_a_model_without_an_encoder_takes_none(trained):
    with pytest.raises(SettingError, match="without an encoder"):
        Stack.from_state(trained.state(), encoder="xlmr")


def test_a_blank_post_edit_marks_no_word_as_edited(new):
    train = job(300)
    half_blank = train.replace(pe=[text * (row % 2) for row, text in enumerate(train.pe)])
    risk = np.concatenate(Stack(folds=3).fit(half_blank, None).predict(new).word_risk)
    assert risk.mean() == pytest.approx(bad_words(new).mean(), abs=0.04)


def test_without_any_post_edit_there_are_no_word_risks(new):
    assert Stack(folds=3).fit(job(30).replace(pe=[""] * 30), None).predict(new).word_risk is None


def test_tokenised_text_is_shared_and_dies_with_its_segments(trained):
    segments = Segments(["A secret."], ["Ein Geheimnis."])
    trained.predict(segments)
    text = weakref.ref(Bitext.of(segments))
    assert text() is Bitext.of(segments)
    del segments
    gc.collect()
    assert text() is None


def test_a_training_rows_columns_do_not_depend_on_its_own_folds_labels():
    train, fold = job(90), np.arange(90) % 3
    text, pe = Bitext.of(train), Corpus.of_text(train.pe)
    whole = text_features.TrainingText.of(text, pe, train.labels, word_tags.word_edits(text.mt, pe))
    targets, edited, own_words = whole.targets.copy(), whole.edited.copy(), fold[text.mt.row] == 0
    targets[fold == 0], edited[own_words] = targets[fold == 0][::-1], edited[own_words][::-1]
    changed = dataclasses.replace(whole, targets=targets, edited=edited)
    before, after = (text_features.cross_fit(own, fold)[1] for own in (whole, changed))
    differs = (before.words != after.words).any(axis=1)
    np.testing.assert_array_equal(differs, ~own_words)


def test_a_folds_columns_do_not_give_away_its_mean_label():
    fold, same = np.arange(30) % 3, Segments(["one source"] * 30, ["one translation"] * 30)
    train = text_features.TrainingText.of(Bitext.of(same), None, fold / 2, None)
    for name, column in text_features.cross_fit(train, fold)[1].segments.items():
        assert np.ptp(column) < 1e-5, name


def test_the_edit_memory_smooths_a_words_rate_toward_the_mean():
    mt = Corpus.of_text(["a b", "a c"])
    memory = EditMemory.fit(mt, None, np.array([1, 0, 1, 0], np.float32))
    rates = memory.columns(Corpus.of_text(["A b unseen"]))["word_1gram/edit_rate"]
    np.testing.assert_allclose(rates, [(2 + 1) / (2 + 2), (0 + 1) / (1 + 2), 0.5])


def test_the_ngram_ridge_is_scikit_learns_on_scaled_counts():
    train = job(60)
    text, targets = Bitext.of(train), train.labels - train.labels.mean()
    counts = ngram_ridge.count_ngrams(text)
    X = counts["ridge/mt_characters"].by_row @ counts["ridge/mt_characters"].by_type
    X = X[:, np.unique(X.indices)].toarray()
    X *= np.log(61 / (X.sum(axis=0) + 1) + 1) / np.log(62)
    expected = Ridge(0.4, fit_intercept=False).fit(X, targets).predict(X)
    found = ngram_ridge.NgramRidges.fit(counts, targets).columns(text)["ridge/mt_characters"]
    np.testing.assert_allclose(found, expected, atol=5e-3)


def test_the_blend_reads_columns_by_name():
    signal, noise = np.random.default_rng(0).normal(size=(2, 90))
    blend = Blend.fit({"signal": signal, "noise": noise}, signal, np.arange(90) % 3, seed=0)
    found = blend.predict({"added": noise, "noise": noise, "signal": signal})
    assert np.corrcoef(found.score, signal)[0, 1] > 0.99


def test_calibration_recovers_a_known_curve():
    rng = np.random.default_rng(0)
    risk = rng.uniform(0.05, 0.95, 50_000)
    chance = expit(0.5 * logit(risk) - 1)
    calibration = RiskCalibration.fit({"tagger": risk}, 1.0 * (rng.random(len(risk)) < chance))
    np.testing.assert_allclose(calibration.chances({"tagger": risk}), chance, atol=0.015)


def test_bad_words_mind_case_and_order_but_not_a_blank_post_edit():
    mt = Corpus.of_text(["gut das ist falsch so", "noch offen"])
    found = word_tags.bad_words(mt, Corpus.of_text(["Das ist nicht so gut", ""]))
    np.testing.assert_array_equal(found, [1, 1, 0, 1, 0, np.nan, np.nan])


@pytest.mark.parametrize("name", ["mlqe-pe-en-de", "mlqe-pe-ne-en"])
def test_bad_words_agree_with_the_official_tags(real, name):
    dev = real(name).dev
    by_row = Corpus.of_text(dev.mt).split(bad_words(dev))
    ours = np.concatenate([*map(words.on_spaced_words, dev.mt, by_row)])
    assert np.mean(ours == np.concatenate(catalogue.official_word_tags(name, "dev"))) > 0.97
