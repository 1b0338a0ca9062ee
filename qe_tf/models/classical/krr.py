"""Kernel ridge regression, with a five-fold search."""

import dataclasses

import numpy as np
from scipy import linalg
from sklearn.compose import TransformedTargetRegressor
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from qe_tf.core.errors import SettingError
from qe_tf.core.state import Arrays
from qe_tf.data import splits
from qe_tf.models.classical import rbf
from qe_tf.models.protocol import model
from qe_tf.models.regressor import Predictor, Regressor, Rows
from qe_tf.models.subnormals import flush_to_zero
from qe_tf.settings import setting

ALPHAS = (1.0, 0.1, 0.01, 0.001)  # The author's grid.
_MAX_EXACT_ROWS = 25_000  # Their kernel matrix takes 5 GB.
_SEARCH_RANK = 400  # The search only ranks the grid, so it needs less than the final fit.
_BLOCK_ROWS = 4096


@dataclasses.dataclass(frozen=True, eq=False)
class RidgeExpansion(rbf.KernelExpansion):
    """A fitted kernel ridge regression, with the penalty that was chosen."""

    alpha: float


@model
class KernelRidgeRegression(Regressor[RidgeExpansion]):
    """Ridge regression with an RBF kernel."""

    alpha: float = setting(0.0, "Ridge penalty; 0 searches the author's grid.")
    gamma: float = setting(0.0, "RBF width; 0 searches the author's grid.")
    rank: int = setting(800, "Rank of the Nyström approximation; 0 is exact.", literal=0)
    search_rows: int = setting(12_000, "Most rows in the search; 0 is all.", literal=0)

    def _fit(self, train: Rows, dev: Rows) -> RidgeExpansion:
        X, y = train
        if not self.rank and len(X) > _MAX_EXACT_ROWS:
            raise SettingError(
                f"exact kernel ridge takes at most {_MAX_EXACT_ROWS:,} rows; give a rank above 0"
            )
        rows = splits.sample(len(X), self.search_rows, self.seed)
        alpha, gamma = self._search(X[rows], y[rows])
        if self.rank:
            mapping = rbf.feature_map(X, gamma, self.rank, self.seed)
            centres, weights = rbf.centres_and_weights(mapping, _solve(_gram(mapping, X, y), alpha))
        else:
            exact = KernelRidge(kernel="rbf", alpha=alpha, gamma=gamma).fit(X, y)
            centres, weights = X, exact.dual_coef_
        return RidgeExpansion(centres, weights, gamma, bias=0.0, alpha=alpha)

    def _search(self, X: np.ndarray, y: np.ndarray) -> tuple[float, float]:
        """The alpha and gamma with the least cross-validated squared error."""
        if self.alpha and self.gamma:
            return self.alpha, self.gamma
        alphas = [self.alpha] if self.alpha else ALPHAS
        gammas = [self.gamma] if self.gamma else rbf.GAMMAS
        if not self.rank:
            grid = {"alpha": alphas, "gamma": gammas}
            best = rbf.grid_search(KernelRidge(kernel="rbf"), grid, X, y, self.seed).best_params_
            return best["alpha"], best["gamma"]
        folds = rbf.five_folds(len(X), self.seed)
        errors = {}
        for gamma in gammas:
            # One pass over the rows serves every fold and every penalty.
            mapping = rbf.feature_map(X, gamma, min(self.rank, _SEARCH_RANK), self.seed)
            grams = [_gram(mapping, X[rows], y[rows]) for _, rows in folds.split(X)]
            total = np.sum(grams, axis=0)
            for alpha in alphas:
                # With r = [weights, −1], a fold's squared error is rᵀ(AᵀA)r.
                residuals = [np.append(_solve(total - gram, alpha), -1) for gram in grams]
                errors[alpha, gamma] = sum(r @ g @ r for r, g in zip(residuals, grams, strict=True))
        return min(errors, key=lambda choice: errors[choice])

    def _restore(self, state: Arrays) -> RidgeExpansion:
        return RidgeExpansion.from_state(state)

    def _predictor(self, learned: RidgeExpansion) -> Predictor:
        return learned.predict

    def to_sklearn(self) -> TransformedTargetRegressor:
        """The fitted model, which takes raw features and predicts on the labels' scale.

        `regressor_[-1]` is a `KernelRidge`. Unless `rank` is 0, its `X_fit_` holds only the rows
        of the Nyström approximation.
        """
        scaling, learned = self._fitted_parts()
        ridge = KernelRidge(kernel="rbf", alpha=learned.alpha, gamma=learned.gamma)
        whole = TransformedTargetRegressor(
            make_pipeline(FunctionTransformer(scaling.standardise), ridge),
            func=scaling.standardise_labels,
            inverse_func=scaling.restore_labels,
        )
        # Fitting one row sets the wrappers up; the solution is then replaced by the real one.
        fitted = whole.fit(scaling.centre[None], [scaling.label_centre]).regressor_[-1]
        fitted.X_fit_, fitted.dual_coef_ = learned.centres.copy(), learned.weights.copy()
        return whole


def _gram(mapping: Nystroem, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """AᵀA for A = [features, y], summed in blocks so that memory does not grow with the rows."""
    gram = np.zeros((mapping.n_components + 1,) * 2)
    for start in range(0, len(X), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block = flush_to_zero(np.column_stack([mapping.transform(X[rows]), y[rows]]))
        gram += block.T @ block
    return gram


def _solve(gram: np.ndarray, alpha: float) -> np.ndarray:
    """The ridge weights [rank], from `_gram`'s matrix [rank + 1, rank + 1]."""
    penalised = gram[:-1, :-1] + alpha * np.eye(len(gram) - 1)
    return linalg.cho_solve(linalg.cho_factor(penalised), gram[:-1, -1])
