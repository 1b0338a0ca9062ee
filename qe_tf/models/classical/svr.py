"""Support vector regression, with a five-fold search."""

import dataclasses
import itertools
import logging

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR, LinearSVR

from qe_tf.core.backend import ignoring_warning
from qe_tf.core.state import Arrays
from qe_tf.data import splits
from qe_tf.models.classical import rbf
from qe_tf.models.protocol import model
from qe_tf.models.regressor import Predictor, Regressor, Rows
from qe_tf.settings import setting

COSTS = (0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0)  # The author's grid.
_MAX_EXACT_ROWS = 40_000  # The exact solver's time grows at least as the square of the rows.
_APPROXIMATE_RANK = 400
_APPROXIMATE_ITERATIONS = 100
# The whole grid is tried on a fifth of `search_rows`, and its best few on all of them.
_FIRST_ROUND_DIVISOR = 5
_FINALISTS = 6
_MAX_PRECOMPUTED_ROWS = 10_000  # Their kernel matrix takes 800 MB.
_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, eq=False)
class SupportVectors(rbf.KernelExpansion):
    """A fitted SVR, with the C that was chosen."""

    cost: float


@model
class SupportVectorRegression(Regressor[SupportVectors]):
    """ε-SVR with an RBF kernel."""

    cost: float = setting(0.0, "SVR's C; 0 searches the author's grid.")
    gamma: float = setting(0.0, "RBF width; 0 searches the author's grid.")
    epsilon: float = setting(0.5, "Half-width of the tube, in (standardised) label units.")
    tolerance: float = setting(
        0.03, "Where the solver stops, in the same units.", literal=1e-3, least=1e-9
    )
    search_rows: int = setting(3000, "Most rows in the search; 0 is all.", literal=0)

    def _fit(self, train: Rows, dev: Rows) -> SupportVectors:
        X, y = train
        cost, gamma = self._search(X, y)
        if len(X) > _MAX_EXACT_ROWS:
            return self._approximate(X, y, cost, gamma)
        svr = self._solver(C=cost, gamma=gamma, cache_size=1000).fit(X, y)
        return SupportVectors(
            svr.support_vectors_, svr.dual_coef_[0], gamma, svr.intercept_[0], cost
        )

    def _solver(self, **parameters: float | str) -> SVR:
        return SVR(epsilon=self.epsilon, tol=self.tolerance, **parameters)

    def _search(self, X: np.ndarray, y: np.ndarray) -> tuple[float, float]:
        """The C and gamma with the least cross-validated squared error."""
        costs = [self.cost] if self.cost else COSTS
        gammas = [self.gamma] if self.gamma else rbf.GAMMAS
        grid = list(itertools.product(costs, gammas))
        if self.search_rows and len(grid) > _FINALISTS:
            first_rows = max(self.search_rows // _FIRST_ROUND_DIVISOR, rbf.FOLDS)
            grid = self._ranked(grid, X, y, first_rows)[:_FINALISTS]
        return self._ranked(grid, X, y, self.search_rows)[0] if len(grid) > 1 else grid[0]

    def _ranked(
        self, grid: list[tuple[float, float]], X: np.ndarray, y: np.ndarray, most_rows: int
    ) -> list[tuple[float, float]]:
        """The grid, best first by cross-validation on a sample."""
        rows = splits.sample(len(X), most_rows, self.seed)
        X, y = X[rows], y[rows]
        errors_of = self._quick_errors if 0 < most_rows <= _MAX_PRECOMPUTED_ROWS else self._errors
        errors: dict[tuple[float, float], float] = {}
        for gamma in sorted({gamma for _, gamma in grid}):
            costs = [cost for cost, width in grid if width == gamma]
            found = errors_of(costs, gamma, X, y)
            errors |= {(cost, gamma): error for cost, error in zip(costs, found, strict=True)}
        return sorted(grid, key=lambda choice: errors[choice])

    def _errors(self, costs: list[float], gamma: float, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Each C's cross-validated squared error."""
        search = rbf.grid_search(self._solver(gamma=gamma), {"C": costs}, X, y, self.seed)
        return -search.cv_results_["mean_test_score"]

    def _quick_errors(
        self, costs: list[float], gamma: float, X: np.ndarray, y: np.ndarray
    ) -> np.ndarray:
        """The same, with one kernel matrix for all of a fold's fits."""
        # A huge C takes minutes to converge and then loses, so it is cut short.
        svr = self._solver(kernel="precomputed", max_iter=10 * len(X) + 1000)
        errors = []
        for train, test in rbf.five_folds(len(X), self.seed).split(X):
            among, between = (rbf_kernel(X[rows], X[train], gamma) for rows in (train, test))
            with ignoring_warning("Solver terminated early"):
                scores = [svr.set_params(C=C).fit(among, y[train]).predict(between) for C in costs]
            errors.append(np.mean((np.array(scores) - y[test]) ** 2, axis=1))
        return np.mean(errors, axis=0)

    def _approximate(
        self, X: np.ndarray, y: np.ndarray, cost: float, gamma: float
    ) -> SupportVectors:
        _log.warning(
            "Exact SVR takes at most %d rows: using a linear SVR on %d Nyström features.",
            _MAX_EXACT_ROWS,
            _APPROXIMATE_RANK,
        )
        mapping = rbf.feature_map(X, gamma, _APPROXIMATE_RANK, self.seed)
        svr = LinearSVR(
            C=cost, epsilon=self.epsilon, max_iter=_APPROXIMATE_ITERATIONS, random_state=self.seed
        )
        with ignoring_warning("Liblinear failed to converge"):
            svr.fit(mapping.transform(X), y)
        centres, weights = rbf.centres_and_weights(mapping, svr.coef_)
        return SupportVectors(centres, weights, gamma, svr.intercept_[0], cost)

    def _restore(self, state: Arrays) -> SupportVectors:
        return SupportVectors.from_state(state)

    def _predictor(self, learned: SupportVectors) -> Predictor:
        return learned.predict
