"""What Table 1's runs show beyond the paper: error bars, lengthscales and training times."""

import dataclasses
import statistics

import numpy as np

from qe_tf.metrics import sentence as metrics
from qe_tf.reproduction.audit.stored import StoredResults
from qe_tf.reproduction.papers import inspection
from qe_tf.reproduction.papers.cuong_xu import NON_LINEAR, SHIFTED, STANDARD
from qe_tf.reproduction.papers.results import Result

_PROMISED_COVERAGES = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95)


@dataclasses.dataclass(frozen=True)
class ErrorBars:
    """How honest a model's own Gaussian intervals are, before any calibration.

    Attributes:
        nlpd: The negative log predictive density of the test labels; lower is better.
        constant_nlpd: That of one Gaussian with the training labels' mean and deviation.
        coverage: For each promised share of test labels, the share that the intervals hold.
    """

    model: str
    column: str
    shifted: bool
    nlpd: float
    constant_nlpd: float
    coverage: dict[float, float]


@dataclasses.dataclass(frozen=True)
class TrainingTime:
    """A model's test RMSE × 100, and the processor-seconds that its fastest seed took to train."""

    model: str
    column: str
    rmse: float
    seconds: float


def error_bars(stored: StoredResults) -> list[ErrorBars]:
    """One for each cell whose model predicts a deviation."""
    finished = stored.finished("table1")
    return [_error_bars(r) for r in finished if r.predictions[0].deviation is not None]


def _error_bars(result: Result) -> ErrorBars:
    mean, deviation = result.predicted(), np.array([p.deviation for p in result.predictions])
    errors = np.abs(result.gold - mean) / deviation
    fit = result.runs[0].fit
    labels = fit.training_data.train.gold / fit.settings["label_divisor"]
    quantile = statistics.NormalDist().inv_cdf
    return ErrorBars(
        result.cell.model,
        result.cell.column,
        result.cell.column in SHIFTED,
        metrics.negative_log_density(result.gold, mean, deviation),
        metrics.negative_log_density(result.gold, labels.mean(), labels.std()),
        {p: float(np.mean(errors <= quantile((1 + p) / 2))) for p in _PROMISED_COVERAGES},
    )


def lengthscales(stored: StoredResults) -> dict[str, dict[str, float]]:
    """The first seed's GP lengthscales, by standard column and then by feature."""
    return {
        result.cell.column: scales
        for result in stored.finished("table1")
        if result.cell.model == "gp"
        and result.cell.column in STANDARD
        and (scales := inspection.lengthscales(result.runs[0].fit, stored.store))
    }


def training_times(stored: StoredResults) -> list[TrainingTime]:
    """One for each non-linear model in each standard column."""
    return [
        TrainingTime(
            result.cell.model,
            result.cell.column,
            result.value,
            # The slower seeds may include importing TensorFlow.
            min((stored.store.record(run.fit) or {})["processor_seconds"] for run in result.runs),
        )
        for result in stored.finished("table1")
        if result.cell.column in STANDARD and result.cell.model in NON_LINEAR
    ]
