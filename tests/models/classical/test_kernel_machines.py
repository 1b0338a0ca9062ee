"""SVR and kernel ridge against scikit-learn's own searches."""

import numpy as np
import pytest
from conftest import curve
from model_rows import standardised_rows
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVR

from qe_tf import models
from qe_tf.models.classical import krr, rbf, svr


@pytest.mark.parametrize("rank", [0, 80])
def test_full_rank_krr_is_kernel_ridge_with_the_same_search(rank):
    X, y, new = standardised_rows()
    grid = {"alpha": krr.ALPHAS, "gamma": rbf.GAMMAS}
    search = GridSearchCV(
        KernelRidge(kernel="rbf"), grid, scoring="neg_mean_squared_error", cv=rbf.five_folds(80, 0)
    )
    ours = models.KernelRidgeRegression(rank=rank, scale_labels=False).fit(X, y)
    np.testing.assert_allclose(ours.predict(new), search.fit(X, y).predict(new), atol=1e-5)


def test_literal_svr_is_the_grid_search():
    X, y, new = standardised_rows()
    grid = {"C": svr.COSTS, "gamma": rbf.GAMMAS}
    search = GridSearchCV(SVR(), grid, scoring="neg_mean_squared_error", cv=rbf.five_folds(80, 0))
    ours = models.SupportVectorRegression(
        search_rows=0, tolerance=1e-3, epsilon=0.1, scale_labels=False
    ).fit(X, y)
    np.testing.assert_allclose(ours.predict(new), search.fit(X, y).predict(new), atol=1e-3)


def test_svr_names_its_approximation(monkeypatch, caplog):
    monkeypatch.setattr(svr, "_MAX_EXACT_ROWS", 100)
    monkeypatch.setattr(svr._log, "handlers", [caplog.handler])
    train, test = curve(), curve(seed=1)
    fitted = models.SupportVectorRegression(cost=1.0, gamma=0.1).fit(train.features, train.labels)
    assert fitted.score(test.features, test.labels) > 0.8
    assert "Nyström" in caplog.text
