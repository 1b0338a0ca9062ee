"""Every fast path, in prediction and in training, against the library object that defines it."""

import json
import math
import shutil
from pathlib import Path

import numpy as np
import pytest
from conftest import SMALL, curve
from safetensors.numpy import load_file
from scipy import stats

from qe_tf import Segments
from qe_tf.core.backend import gpflow, gpflux, tf, tf_keras, tfp
from qe_tf.core.state import section
from qe_tf.data import synthetic
from qe_tf.models import model_class, training_loop
from qe_tf.models.gp.kernels import KERNELS
from qe_tf.models.regressor import Regressor
from qe_tf.settings import declared

DRAWS = 1000
_NETWORK = {"width": 8, "epochs": 2, "learning_rate": 0.02, "dropout": 0.0}
_BAYESIAN = {"width": 8, "epochs": 10, "learning_rate": 0.05, "samples": DRAWS}
_DEEP_GP = {"inducing_points": 8, "epochs": 4, "samples": DRAWS}
_GP = {"inducing_points": 12, "iterations": 4}
_LSTM = {"layers": 2, "width": 8, "dimensions": 8, "epochs": 1, "learning_rate": 0.02}
CASES = [
    ("mean", {}),
    ("linear", {}),
    ("linear", {"intercept": False, "scale_labels": False}),
    ("krr", {"rank": 20}),
    ("krr", {"rank": 0}),
    *(("gp", _GP | {"kernel": kernel}) for kernel in KERNELS),
    ("gp", _GP | {"ard": False, "scale_labels": False}),
    ("nn", _NETWORK),
    ("deep_nn", _NETWORK),
    ("dkl", _NETWORK),
    ("dgp", _DEEP_GP | {"layers": 1, "precision": "float64"}),
    ("dgp", _DEEP_GP | {"layers": 3, "width": 2}),
    ("bnn", _BAYESIAN),
    ("deep_bnn", _BAYESIAN),
    ("simplenets_src", _LSTM | {"merge": "mean"}),
    ("simplenets_tgt", _LSTM | {"merge": "median"}),
    ("simplenets_tgt", _LSTM | {"merge": "min"}),
    ("simplenets_union", _LSTM | {"merge": "max"}),
]


def raw_rows(rows, seed, label_scale=100):
    """Features far from standard, one of them constant in each set, and labels to match."""
    data = curve(rows, seed=seed)
    X = data.features * [300, 0.01, 0, 1] + [1000, -3, 7 + seed, 0]
    return X, label_scale * (1 + data.labels)


def is_sampled(fitted):
    return hasattr(fitted, "samples") and (fitted.layers > 1 or not hasattr(fitted, "to_gpflux"))


def object_moments(fitted, X):
    """The means and deviations of the library object, through the library's own interface."""
    draws = DRAWS if is_sampled(fitted) else 1
    if hasattr(fitted, "to_sklearn"):
        return fitted.to_sklearn().predict(X), None
    if hasattr(fitted, "to_gpflow"):
        svgp = fitted.to_gpflow()
        assert type(svgp) is gpflow.models.SVGP
        means, variances = svgp.predict_y(X)
    elif hasattr(fitted, "to_gpflux"):
        deep_gp = fitted.to_gpflux()
        assert type(deep_gp) is gpflux.models.DeepGP
        outputs = deep_gp.as_prediction_model()(np.tile(X, (draws, 1)))
        means, variances = outputs.y_mean, outputs.y_var
    elif draws == 1:
        return fitted.to_keras().predict(X, verbose=0)[:, 0], None
    else:
        keras = fitted.to_keras()
        kinds = [type(layer) for layer in keras.layers]
        assert kinds.count(tfp.layers.DenseReparameterization) == fitted.layers + 1

        @tf.function(autograph=False)
        def draw():
            normal = keras(X)
            return normal.mean(), normal.variance()

        means, variances = zip(*(draw() for _ in range(draws)), strict=True)
    means, variances = (np.reshape(values, (draws, -1)) for values in (means, variances))
    return means.mean(axis=0), np.sqrt(means.var(axis=0) + variances.mean(axis=0))


def object_loss(fitted, X, y):
    """The object's loss per row on raw rows, converted to what it is on standardised labels."""
    spread = y.std()
    if hasattr(fitted, "to_gpflux"):
        elbo = tf.function(fitted.to_gpflux().elbo, autograph=False)
        bounds = [elbo((X, y[:, None])) for _ in range(DRAWS if is_sampled(fitted) else 1)]
        return -np.array(bounds) / len(X) - math.log(spread)
    keras = fitted.to_keras()
    if not is_sampled(fitted):
        return np.array([tf_keras.losses.mse(y, keras(X)[:, 0])]) / spread**2

    @tf.function(autograph=False)
    def loss():
        return -tf.reduce_mean(keras(X).log_prob(y[:, None])) + sum(keras.losses) / len(X)

    return np.array([loss() for _ in range(DRAWS)]) - math.log(spread * math.sqrt(2 * math.pi))


def assert_same_moments(fitted, X):
    (mean, deviation), (their_mean, their_deviation) = fitted.moments(X), object_moments(fitted, X)
    if is_sampled(fitted):
        # Four standard errors, at most, of the difference between two Monte Carlo estimates.
        error = 4 * math.sqrt(1 / DRAWS + 2 / fitted.samples)
        np.testing.assert_array_less(abs(mean - their_mean), error * deviation)
        np.testing.assert_allclose(deviation, their_deviation, rtol=error / 2)
        return
    np.testing.assert_allclose(mean, their_mean, rtol=1e-6)
    assert (deviation is None) == (their_deviation is None)
    if deviation is not None:
        np.testing.assert_allclose(deviation, their_deviation, rtol=1e-6)


def assert_same_scores(fitted, segments):
    found = fitted.to_keras().predict(fitted.keras_inputs(segments), verbose=0)
    expected = found[:, 0] if found.shape[1] == 1 else found @ [0, 1, 2]
    np.testing.assert_allclose(fitted.predict(segments).score, expected, rtol=1e-5, atol=1e-5)


def keras_ngram_loss(fitted, train):
    ids = fitted.keras_inputs(train)
    values = fitted.to_keras().get_layer("ngrams").layer(ids.values)
    labels = np.repeat(train.labels, ids.row_lengths())
    if values.shape[1] == 1:
        return np.array([tf_keras.losses.mae(labels, values[:, 0])]) / train.labels.std()
    by_segment = ids.with_values(tf_keras.losses.sparse_categorical_crossentropy(labels, values))
    return np.array([np.mean(tf.reduce_mean(by_segment, axis=1))])


@pytest.fixture(autouse=True)
def seeded_libraries():
    tf.random.set_seed(0)


@pytest.fixture
def final_losses(monkeypatch):
    """Filled with the training loop's own loss on all rows, under many seeds, after a fit."""
    losses, minimise = [], training_loop.minimise

    def spy(loss, variables, rows, *others):
        minimise(loss, variables, rows, *others)
        graph = tf.function(lambda seed: loss(tf.range(rows), seed), autograph=False)
        losses.extend(graph(tf.constant([1, step])) for step in range(2))
        if losses[0] != losses[1]:
            losses.extend(graph(tf.constant([1, step])) for step in range(2, DRAWS))

    monkeypatch.setattr(training_loop, "minimise", spy)
    return losses


@pytest.mark.parametrize(("name", "settings"), CASES)
def test_fast_paths_match_the_library_object(name, settings, final_losses):
    fitted = model_class(name)(**settings)
    if isinstance(fitted, Regressor):
        X, y = raw_rows(60, seed=0)
        fitted.fit(X, y, X, y)
        assert_same_moments(fitted, raw_rows(15, seed=1)[0])
        theirs = object_loss(fitted, X, y) if final_losses else None
    else:
        train = synthetic.job(30).replace(labels=np.arange(30) % 3)
        fitted.fit(train, train)
        assert_same_scores(fitted, Segments(["", "Open the zyx list.", "a"], ["den", "", "Sie"]))
        theirs = keras_ngram_loss(fitted, train)
    # The other models are trained by their libraries, on the libraries' own losses.
    if theirs is not None:
        error = np.hypot(stats.sem(final_losses), stats.sem(theirs)) if len(theirs) > 1 else 0
        assert np.mean(final_losses) == pytest.approx(np.mean(theirs), abs=4 * error + 1e-5)


@pytest.mark.parametrize("label_scale", [1e-3, 1e6])
@pytest.mark.parametrize("name", ["gp", "dkl"])
def test_neither_the_labels_scale_nor_the_callers_jitter_matters(name, label_scale):
    fitted = model_class(name)(**SMALL[name]).fit(*raw_rows(60, 0, label_scale))
    with gpflow.config.as_context(gpflow.config.Config(jitter=1e-7)):
        assert_same_moments(fitted, raw_rows(15, seed=1)[0])


def test_models_stored_in_format_1_give_their_objects(tmp_path):
    shutil.unpack_archive(Path(__file__).parents[1] / "fixtures/format1.zip", tmp_path)
    for name in dict(CASES):
        folder, kind = tmp_path / "models" / name, model_class(name)
        manifest = json.loads((folder / "manifest.json").read_text())
        own = {key: value for key, value in manifest["settings"].items() if key in declared(kind)}
        own |= {"samples": DRAWS} if "samples" in own else {}
        state = section("model", load_file(folder / manifest["arrays"]))
        fitted = kind.from_state(state, **own)
        assert fitted.state().keys() == state.keys()
        if isinstance(fitted, Regressor):
            assert_same_moments(fitted, state["centre"] * np.array([[0.9], [1.1]]))
        else:
            assert_same_scores(fitted, synthetic.job(3))


def test_keras_can_save_and_load_a_network(tmp_path):
    X, y = raw_rows(60, seed=0)
    fitted = model_class("nn")(**_NETWORK).fit(X, y)
    fitted.to_keras().save(tmp_path / "nn.keras")
    loaded = tf_keras.models.load_model(tmp_path / "nn.keras")
    np.testing.assert_allclose(loaded(X)[:, 0], fitted.predict(X), rtol=1e-9)
