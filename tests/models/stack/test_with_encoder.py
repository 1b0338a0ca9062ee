"""The default model on top of an encoder."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import tiny_encoder

import qe_tf
from qe_tf import Segments
from qe_tf.core import files
from qe_tf.core.errors import QEError
from qe_tf.core.state import unpack
from qe_tf.data import synthetic
from qe_tf.metrics import sentence, words
from qe_tf.models import Stack, word_networks
from qe_tf.models.stack.encoded_text import encoded_blocks
from qe_tf.models.stack.tagger_network import Batch, InputScales, TaggerNetwork
from qe_tf.text import hter, word_tags
from qe_tf.text.bitext import Bitext
from qe_tf.text.corpus import Corpus

ODD = Segments(["", "Open it.", "", "Open the file. " * 300], ["", "", "x", "Öffnen. " * 500])


def job(rows, seed=0):
    segments = synthetic.job(rows, seed=seed)
    labels = hter.hter(segments.mt, segments.pe)
    return segments.replace(labels=labels, label_name="hter", higher_is_better=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny_encoder.write(tmp_path_factory.mktemp("encoder") / "tiny")


@pytest.fixture(scope="module")
def trained(folder):
    return qe_tf.train(job(600), encoder=str(folder), folds=3)


def test_it_learns_scores_and_word_risks(trained):
    new = job(300, seed=1)
    found = trained.predict(new)
    assert sentence.pearson(new.labels, found.score) > 0.8
    assert 0.8 < np.mean((found.lower <= new.labels) & (new.labels <= found.upper)) < 0.99
    np.testing.assert_allclose(trained.predict(new.take([17])).score, found.score[17], atol=1e-3)
    bad = word_tags.bad_words(Corpus.of_text(new.mt), Corpus.of_text(new.pe)) > 0
    assert words.calibration_error(bad, np.concatenate(found.word_risk)) < 0.03
    wrong = Segments(["Open the table again."], ["Öffnen Sie den Tisch erneut."])
    assert trained.predict(wrong).word_risk[0].argmax() in (2, 3)


def test_any_text_gets_a_score(trained):
    assert np.isfinite(trained.predict(ODD).score).all()
    assert np.isfinite(trained.predict(ODD.take([0])).score).all()


def test_scoring_imports_no_tensorflow(trained, tmp_path):
    trained.save(tmp_path)
    code = (
        "import json, sys, qe_tf; "
        "print(qe_tf.load(sys.argv[1]).predict(qe_tf.Segments(['Open.'], ['Öffnen.'])).score[0], "
        "json.dumps('tensorflow' in sys.modules))"
    )
    command = [sys.executable, "-c", code, str(tmp_path)]
    score, imported = map(json.loads, subprocess.check_output(command, text=True).split())
    assert score == pytest.approx(trained.predict(Segments(["Open."], ["Öffnen."])).score[0])
    assert not imported


def test_scoring_leaves_no_trace_of_the_text(trained):
    def stored():
        return {path: path.read_bytes() for path in files.cache_folder().glob("states/*")}

    before = stored()
    trained.predict(Segments(["A secret."], ["Ein Geheimnis."]))
    assert stored() == before


def test_a_model_records_its_encoder_takes_a_copy_and_refuses_another(folder, tmp_path):
    own = shutil.copytree(folder, tmp_path / "own")
    train = job(60).replace(src=None, pe=None)
    model = Stack(encoder=str(own), encoder_precision="float32", folds=3).fit(train, None)
    state, expected = model.state(), model.predict(train).score
    assert unpack(state["encoder/precision"]) == "float32"
    copy = Stack.from_state(state, encoder=str(own.rename(tmp_path / "moved")))
    np.testing.assert_array_equal(copy.predict(train).score, expected)
    with pytest.raises(QEError, match="not the one that this model was trained with"):
        Stack.from_state(state, encoder=str(tiny_encoder.write(tmp_path / "other", seed=1)))


def test_a_word_is_paired_with_the_word_opposite_that_has_its_state():
    vectors = np.random.default_rng(0).normal(size=(3, 16)).astype(np.float16)
    text = Bitext.of(Segments(["a b c", ""], ["c a b", "a"]))
    [(_, encoded)] = encoded_blocks(text, [vectors[[0, 1, 2, 2, 0, 1]], vectors[:1]])
    assert encoded.src_pairing.partner.tolist() == [1, 2, 0]
    assert encoded.mt_pairing.partner.tolist() == [2, 0, 1, -1]
    np.testing.assert_allclose(encoded.columns()["mt/encoder/best_cosine"], [1, 0], atol=1e-3)


def test_numpy_and_tensorflow_run_the_same_network():
    rng = np.random.default_rng(0)
    text = Bitext.of(Segments(["a b c", "", "d e", "f"], ["c a b d", "a", "", "g h"]))
    lengths = text.src.lengths + text.mt.lengths
    [(rows, encoded)] = encoded_blocks(
        text, [rng.normal(size=(n, 8)).astype("f2") for n in lengths]
    )
    columns = rng.normal(size=(7, 3)).astype(np.float32)
    scales, network = InputScales.fit(encoded, columns), TaggerNetwork.initial(8, 3, rng)
    batch = Batch.of(encoded, columns, rows)
    ops = word_networks.tensorflow_operations(lambda values, _: values)
    expected = network.forward(scales(batch, ops), ops)
    for ours, theirs in zip(network.forward(scales(batch)), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)
    alone = network.forward(scales(Batch.of(encoded, columns, rows[3:])))[1]
    np.testing.assert_allclose(alone, expected[1][3:], atol=1e-5)
