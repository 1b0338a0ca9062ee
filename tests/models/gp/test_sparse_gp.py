"""The sparse GP against exact GPs, and its optimiser."""

import numpy as np
import pytest
from conftest import curve
from model_rows import standardised_rows
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from qe_tf import QEError, models
from qe_tf.core.backend import gpflow, tf
from qe_tf.models.gp import kernels, lbfgs, sparse_gp
from qe_tf.models.gp.collapsed import CollapsedGP


def test_gp_with_every_row_inducing_is_the_exact_gp():
    X, y, new = standardised_rows()
    ours = models.GaussianProcess(iterations=0, lengthscale=1.5, noise=0.1, scale_labels=False).fit(
        X, y
    )
    kernel = ConstantKernel(1.0) * RBF(1.5) + WhiteKernel(0.1)
    exact = GaussianProcessRegressor(kernel, optimizer=None).fit(X, y)
    np.testing.assert_allclose(ours.predict(new, True), exact.predict(new, True), atol=1e-4)


def test_gp_posterior_is_the_collapsed_one():
    X, y, new = standardised_rows()
    ours = models.GaussianProcess(inducing_points=10, iterations=5, scale_labels=False).fit(X, y)
    svgp = ours.to_gpflow()
    sgpr = gpflow.models.SGPR(
        (X, y[:, None]), svgp.kernel, svgp.inducing_variable, likelihood=svgp.likelihood
    )
    np.testing.assert_allclose(ours.predict(new), sgpr.predict_y(new)[0][:, 0], atol=1e-6)


@pytest.mark.parametrize("kernel", kernels.KERNELS)
def test_the_quick_bound_and_its_gradients_are_gpflows(kernel):
    X, y, points = standardised_rows()
    start = kernels.KERNELS[kernel].initial(X.shape[1], True, 0.0, 1.0)
    found = []
    for kind in (CollapsedGP, gpflow.models.SGPR):
        gp = kind((X, y[:, None]), start.to_gpflow(), points[:7], noise_variance=0.3)
        with tf.GradientTape() as tape:
            bound = gp.elbo()
        found.append([bound, *tape.gradient(bound, gp.trainable_variables)])
    for ours, theirs in zip(*found, strict=True):
        np.testing.assert_allclose(*map(tf.convert_to_tensor, (ours, theirs)), rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("kernel", kernels.KERNELS)
def test_every_kernel_learns(kernel):
    train, test = curve(120, 3), curve(60, 3, seed=1)
    fitted = models.GaussianProcess(kernel=kernel, ard=False, inducing_points=25, iterations=15)
    assert fitted.fit(train.features, train.labels).score(test.features, test.labels) > 0.75


def test_gp_learns_in_minibatches_when_rows_are_many(monkeypatch):
    monkeypatch.setattr(sparse_gp, "_MAX_COLLAPSED_ROWS", 100)
    train, test = curve(), curve(seed=1)
    fitted = models.GaussianProcess(inducing_points=20).fit(train.features, train.labels)
    assert fitted.score(test.features, test.labels) > 0.9


def test_gp_collapses_only_from_the_published_start():
    train, test = curve(300, 140), curve(100, 140, seed=1)
    small = {"inducing_points": 30, "iterations": 25}
    published = models.GaussianProcess(lengthscale=1.0, noise=0.01, scale_labels=False, **small)
    assert np.abs(published.fit(train.features, train.labels).predict(test.features)).max() < 0.01
    sensible = models.GaussianProcess(**small).fit(train.features, train.labels)
    assert sensible.score(test.features, test.labels) > 0.5


@pytest.fixture
def warnings_of(monkeypatch, caplog):
    monkeypatch.setattr(lbfgs._log, "handlers", [caplog.handler])
    return caplog


def test_a_search_that_converges_is_silent(warnings_of):
    x = tf.Variable(np.float64(0))
    lbfgs.minimise(lambda: (x - 3) ** 2, [x], 50)
    assert x.numpy() == pytest.approx(3)
    assert not warnings_of.text


def test_a_search_that_is_blocked_keeps_its_best_point_and_says_so(warnings_of):
    x = tf.Variable(np.float64(0))
    lbfgs.minimise(lambda: (x - 3) ** 4 + 1e-9 * tf.sqrt(1.5 - x), [x], 50)
    assert 0.5 < x.numpy() <= 1.5
    assert "stopped being a finite number" in warnings_of.text


def test_a_search_that_cannot_start_is_an_error():
    x = tf.Variable(np.float64(-1))
    with pytest.raises(QEError, match="not a finite number; raise noise"):
        lbfgs.minimise(lambda: tf.sqrt(x), [x], 50)
