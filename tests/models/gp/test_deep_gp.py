"""The deep GP against GPflow's SVGP, and its sampling step against a closed form."""

import numpy as np
from model_rows import standardised_rows

from qe_tf import models
from qe_tf.core.backend import gp_precision, gpflow, tf
from qe_tf.models.gp.layers import TrainableLayers, propagate


def test_one_layer_deep_gp_is_the_svgp():
    X, y, new = standardised_rows()
    deep = models.DeepGP(
        layers=1, inducing_points=12, epochs=2, precision="float64", scale_labels=False
    )
    arrays = deep.fit(X, y, X, y).state()
    svgp = gpflow.models.SVGP(
        gpflow.kernels.SquaredExponential(arrays["layer0/variance"], arrays["layer0/lengthscales"]),
        gpflow.likelihoods.Gaussian(arrays["likelihood/variance"]),
        arrays["layer0/points"],
        q_mu=arrays["layer0/q_mu"],
        q_sqrt=arrays["layer0/q_sqrt"],
        num_data=len(X),
    )
    mean, variance = svgp.predict_y(new)
    np.testing.assert_allclose(
        deep.predict(new, True), (mean[:, 0], np.sqrt(variance[:, 0])), atol=1e-8
    )


def test_the_mean_field_loss_is_gpfluxs_on_the_same_diagonals():
    X, y, _ = standardised_rows()
    fitted = models.DeepGP(inducing_points=12, epochs=1, precision="float64").fit(X, y, X, y)
    with gp_precision("float64", 1e-6):
        quick, full = (
            TrainableLayers(fitted.learned_, mean_field).loss(*map(tf.constant, (X, y, [0, 1])))
            for mean_field in (True, False)
        )
    np.testing.assert_allclose(quick, full, rtol=1e-8)


def test_fitting_leaves_gpflow_settings_alone():
    X, y, _ = standardised_rows()
    before = gpflow.config.config()
    models.DeepGP(layers=1, epochs=1, inducing_points=5).fit(X, y)
    assert gpflow.config.config() == before


def test_each_layer_reads_a_sample_of_the_one_before():
    later = [lambda X: (2 * X, np.array(9.0)), lambda X: (X, np.array(0.5))]
    found = propagate((np.array(1.0), np.array(4.0)), later, lambda index, _: [1, -2][index], np)
    assert found == (2 * (1 + 2 * 1) + 3 * -2, 0.5)
