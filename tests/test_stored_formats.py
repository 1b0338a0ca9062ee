"""Models and runs that released versions stored, on synthetic text, still predict the same."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import qe_tf
from qe_tf.reproduction.experiments import store

RELEASED = [1]


@pytest.fixture(params=RELEASED)
def stored(request, tmp_path, monkeypatch):
    """The segments and each model's predictions, with the archive as the working folder."""
    shutil.unpack_archive(Path(__file__).parent / f"fixtures/format{request.param}.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    content = json.loads(Path("predictions.json").read_text())
    return qe_tf.Segments(content["src"], content["mt"]), content["expected"]


def test_models(stored):
    new, expected = stored
    assert len(expected) > 15
    for name, columns in expected.items():
        found = qe_tf.load(f"models/{name}").predict(new).columns()
        # Some processors run the encoder in lower precision.
        tolerance = 0.05 if name == "neural" else 1e-5
        for column, values in columns.items():
            if isinstance(values[0], str):
                assert found[column] == values, name
            else:
                np.testing.assert_allclose(found[column], values, atol=tolerance, err_msg=name)


def test_a_run(stored):
    assert store.read_result(Path("run/fit.json"))["model"] == "linear"
    kept = store.as_prediction(store.read_result(Path("run/test.json")))
    np.testing.assert_allclose(qe_tf.load("run/model").predict(stored[0]).score, kept.score)


def test_a_transferable_model(stored, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "fixtures/format1-transferable.zip", tmp_path)
    expected = json.loads(Path("transferable.json").read_text())
    assert np.ptp(expected) > 0.005
    np.testing.assert_allclose(
        qe_tf.load("transferable").predict(stored[0]).score, expected, atol=5e-4
    )
