"""`encoder="general"`, with an untrained network on a stand-in for LaBSE."""

import collections
import zlib

import numpy as np
import pytest
from conftest import parse_tsv, write_lines
from scipy import sparse
from scipy.special import expit
from scipy.stats import spearmanr
from sklearn.linear_model import LogisticRegression, Ridge

import qe_tf
from qe_tf import Prediction, Segments
from qe_tf.core import files
from qe_tf.core.errors import DataError, SettingError
from qe_tf.data import synthetic
from qe_tf.encoders.spec import EncoderSpec
from qe_tf.metrics import sentence, words
from qe_tf.models import Stack
from qe_tf.models.general import parts, states
from qe_tf.models.general.judge import Judge
from qe_tf.models.general.model import General
from qe_tf.models.general.network import Network
from qe_tf.models.stack.adapted import linear_tagger, regression
from qe_tf.models.stack.adapted.judged_text import JudgedText
from qe_tf.text import hter, tokens, word_tags
from qe_tf.text.corpus import Corpus

WIDTH = 24
ODD = Segments(["", "Open it.", "", "Open the file. " * 300], ["", "", "x", "Öffnen. " * 500])


class HashingEncoder:
    """Gives each word a random state of its own, and records what it is asked."""

    texts, copies = [], []

    def __init__(self, spec, local_copy):
        self.copies.append(local_copy)

    def side_states(self, texts):
        self.texts.extend(texts)
        for text in texts:
            seeds = [zlib.crc32(word.encode()) for word in (text, *tokens.tokenise(text))]
            yield np.array([np.random.default_rng(s).normal(size=4 * WIDTH) for s in seeds])


def weights(seed):
    rng = np.random.default_rng(seed)
    spec = EncoderSpec("labse", "", "", 12, "int8", lower_layers=states.WORD_LAYERS)
    components = np.tile(np.eye(WIDTH, WIDTH // 3, dtype=np.float16), (3, 1, 1))
    projection = states.Projection(spec, np.zeros((3, WIDTH)), components, np.zeros(WIDTH), 1.0)
    return parts.Weights(projection, Network.initial(WIDTH, rng), 0.0)


@pytest.fixture(autouse=True, scope="module")
def without_download():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(states, "Encoder", HashingEncoder)
        patch.setattr(parts, "shipped", lambda: weights(0))
        yield


def job(rows, seed=0):
    segments = synthetic.job(rows, seed=seed)
    labels = hter.hter(segments.mt, segments.pe)
    return segments.replace(labels=labels, label_name="hter", higher_is_better=False)


def adapted(train):
    return Stack(encoder="general", folds=3).fit(train, None)


@pytest.fixture(scope="module")
def trained():
    return qe_tf.train(job(200), dev=job(200, seed=2), encoder="general", folds=3)


@pytest.fixture(scope="module")
def new():
    return job(150, seed=1)


def test_it_learns_scores_and_word_risks(trained, new):
    found = trained.predict(new)
    assert sentence.pearson(new.labels, found.score) > 0.7
    assert np.mean((found.lower <= new.labels) & (new.labels <= found.upper)) > 0.8
    bad = word_tags.bad_words(Corpus.of_text(new.mt), Corpus.of_text(new.pe)) > 0
    assert words.mcc(bad, np.concatenate(found.word_risk), 0.5) > 0.5


def test_a_score_depends_on_its_segment_alone(trained, new):
    alone, together = trained.predict(new.take([17])), trained.predict(new)
    np.testing.assert_allclose(alone.score, together.score[17], atol=1e-4)


def test_any_text_gets_a_score_and_a_risk_for_each_word(trained):
    for segments in (ODD, ODD.take([0])):
        found = trained.predict(segments)
        assert np.isfinite(found.score).all()
        assert [*map(len, found.word_risk)] == [len(tokens.tokenise(mt)) for mt in segments.mt]


def test_it_judges_every_rows_meaning_as_general_does_and_encodes_it_once(trained):
    segments = Segments(["Open the file.", "Close it."], ["Öffnen Sie die Datei.", "Schließen."])
    HashingEncoder.texts.clear()
    found = trained.predict(segments, max_hter=0.3, risk=0.2)
    assert sorted(HashingEncoder.texts) == sorted(segments.src + segments.mt)
    np.testing.assert_allclose(found.meaning, General().predict(segments).meaning)


def test_a_saved_model_keeps_its_own_weights(trained, new, tmp_path, monkeypatch):
    trained.save(tmp_path)
    monkeypatch.setattr(parts, "shipped", lambda: weights(1))
    found, expected = qe_tf.load(tmp_path).predict(new), trained.predict(new)
    np.testing.assert_array_equal(found.score, expected.score)
    np.testing.assert_array_equal(found.meaning, expected.meaning)


@pytest.mark.parametrize("keyword", ["encoder", "meaning_encoder"])
def test_a_saved_model_takes_a_local_copy(trained, new, tmp_path, keyword):
    trained.save(tmp_path)
    found = qe_tf.load(tmp_path, **{keyword: "my/copy"}).predict(new)
    assert HashingEncoder.copies[-1] == "my/copy"
    np.testing.assert_array_equal(found.meaning, trained.predict(new).meaning)


def test_the_command_trains_from_a_copy_and_encodes_each_text_once(cli, tmp_path, monkeypatch):
    train = job(50)
    rows = map("\t".join, zip(train.src, train.mt, train.pe, strict=True))
    write_lines(tmp_path / "job.tsv", ["source\tmt\tpe", *rows])
    for name in ("general", "copy"):
        (tmp_path / name).mkdir()
    monkeypatch.setattr("qe_tf.core.threads.MOST", 1)
    HashingEncoder.texts.clear()
    cli("train", "--input=job.tsv", "--encoder=general", "--meaning_encoder=copy", "--out=general")
    assert set(collections.Counter(HashingEncoder.texts).values()) == {1}
    assert not list(files.cache_folder().glob("states/*.unfinished"))
    found = parse_tsv(cli("predict", "--input=job.tsv", "--model_dir=general"))
    assert HashingEncoder.copies[-1] == str(tmp_path / "copy")
    assert all(0 <= float(row["meaning"]) <= 1 for row in found)


@pytest.mark.parametrize("higher_is_better", [False, True])
def test_few_labels_that_say_nothing_leave_the_ready_made_ranking(new, higher_is_better):
    labels = np.random.default_rng(0).uniform(1, 5, 10)
    train = job(1).take([0] * 10).replace(pe=None, labels=labels, higher_is_better=higher_is_better)
    found, ready_made = adapted(train).predict(new), General().predict(new)
    sign = -1 if higher_is_better else 1
    assert sign * spearmanr(found.score, ready_made.score)[0] > 0.95
    np.testing.assert_allclose(found.word_risk[0], ready_made.word_risk[0])


def test_it_learns_seconds_which_grow_with_length(new):
    def seconds(segments):
        return np.array([len(mt.split()) for mt in segments.mt]) * (1 + 5 * segments.labels)

    train = job(200)
    found = adapted(train.replace(pe=None, labels=seconds(train))).predict(new).score
    assert sentence.pearson(seconds(new), found) > 0.7
    assert found.mean() == pytest.approx(seconds(new).mean(), rel=0.15)


def test_with_few_rows_a_longer_segment_is_expected_to_take_more_seconds(new):
    seconds = np.array([2, *np.linspace(5, 15, 8), 60])
    train = job(1).take([0] * 10).replace(pe=None, labels=seconds, label_name="seconds")
    found = adapted(train).predict(new).score
    assert spearmanr(found, [len(tokens.tokenise(mt)) for mt in new.mt])[0] > 0.5


def test_a_translation_that_seems_cut_scores_worse_only_if_it_lost_meaning(trained, new):
    cut = new.take([0, 0])
    cut = cut.replace(src=[f"{cut.src[0]} " * 4] * 2, mt=[cut.mt[0][:-1]] * 2)
    judged = Prediction(np.zeros(2), meaning=np.array([0.1, 0.9]))
    found = trained.checks.apply(judged, cut, trained.schema)
    assert all("truncated" in warning for warning in found.warning)
    assert found.score[0] == 0 < found.score[1]


def test_equal_labels_give_that_label(new):
    train = job(20)
    found = adapted(train.replace(pe=train.mt, labels=np.zeros(20))).predict(new)
    np.testing.assert_allclose(found.score, 0, atol=1e-9)


def test_the_regression_is_scikit_learns_logistic_regression():
    rng = np.random.default_rng(0)
    X, importance = rng.normal(size=(80, 5)).astype(np.float32), rng.uniform(0.5, 2, 80)
    badness = expit(X[:, 0] - X[:, 4] + rng.normal(size=80))
    problem = regression._Problem(
        X[:, :3], sparse.csr_array(X[:, 3:]), np.zeros(80), badness, importance
    )
    # A share is a row of each class, weighted.
    shares = np.append(badness, 1 - badness) * np.tile(importance, 2)
    expected = LogisticRegression(C=1 / badness.mean() / (1 - badness.mean()), tol=1e-8)
    expected.fit(np.vstack([X, X]), np.repeat([1, 0], 80), shares)
    np.testing.assert_allclose(
        problem.solve(), np.append(expected.intercept_, expected.coef_), atol=5e-3
    )


def test_the_tagger_is_scikit_learns_ridge_without_each_fold():
    train, fold = job(30), np.arange(30) % 3
    judged = JudgedText.of(train, Judge(weights(0)))
    mt = judged.text.mt
    edited = word_tags.word_edits(mt, Corpus.of_text(["", *train.pe[1:]]))
    tagger, risk = linear_tagger.LinearTagger.cross_fit(judged, edited, fold, seed=0)
    X = tagger.prior(linear_tagger._groups(judged, tagger.score_names, tagger.alignment_names))
    importance = mt.lengths[mt.row] ** -0.5
    importance /= importance[mt.row > 0].mean()
    held = fold[mt.row] == 1
    kept = ~held & (mt.row > 0)
    ridge = Ridge(linear_tagger._PENALTY, fit_intercept=False)
    ridge.fit(X[kept], edited[kept] - tagger.mean_edit, importance[kept])
    expected = np.clip(tagger.mean_edit + ridge.predict(X[held]), 0, 1)
    np.testing.assert_allclose(risk[held], expected, atol=1e-4)


@pytest.mark.parametrize("setting", [{"encoder_layer": 3}, {"encoder_precision": "float32"}])
def test_the_other_encoders_settings_are_refused(setting):
    with pytest.raises(SettingError, match="encoder=general takes no"):
        Stack(encoder="general", **setting)


def test_what_it_cannot_use_is_refused():
    with pytest.raises(DataError, match="source text"):
        adapted(job(20).replace(src=None))
    with pytest.raises(SettingError, match="direction"):
        adapted(job(20).replace(higher_is_better=None))
    with pytest.raises(SettingError, match="only with encoder=general"):
        Stack(meaning_encoder="copy").fit(job(20), None)
