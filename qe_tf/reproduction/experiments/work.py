"""One fit and its predictions, as a worker does them. It needs no disk but its own."""

import dataclasses
import time
from typing import Any

import qe_tf
from qe_tf import training
from qe_tf.core import backend
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.data import splits
from qe_tf.data.selection import TrainingData
from qe_tf.encoders import cache
from qe_tf.estimator import Estimator
from qe_tf.models import loss_history
from qe_tf.recipe import Recipe
from qe_tf.reproduction.experiments import machine
from qe_tf.reproduction.experiments.store import State

# A pretrained model is timed on this many segments, since it cannot use its cache for that.
_TIMED_ROWS = 200


@dataclasses.dataclass(frozen=True)
class Job:
    """All that a worker is sent.

    Attributes:
        recipe: What to train.
        data: What to train it on.
        tests: The sets to score, without their labels.
        tests_are_public: Whether an encoder's states for them may stay in its cache.
        trained: The model, if it is already stored and only predictions are missing.
    """

    recipe: Recipe
    data: TrainingData
    tests: list[Segments]
    tests_are_public: bool = False
    trained: State | None = None


@dataclasses.dataclass(frozen=True)
class Outcome:
    """A prediction for each test set and, if it trained, its record and any model to store."""

    predictions: list[Prediction]
    record: dict[str, Any] | None = None
    state: State | None = None


def execute(job: Job) -> Outcome:
    """Does a job. This is a worker's entry point, on this machine or in a cluster."""
    backend.configure_process()
    recipe, dev = job.recipe, job.data.dev
    if job.trained:
        return Outcome(_predict(Estimator.from_state(*job.trained, recipe.model_class), job))
    with cache.scope(keep=job.data.is_public):
        start, processor_start = time.perf_counter(), time.process_time()
        with loss_history.recording() as histories:
            estimator = training.fit(recipe, job.data)
        training_seconds = time.perf_counter() - start
        processor_seconds = time.process_time() - processor_start
        scores = training.score_sets(estimator, {"dev": dev} if dev else {})
    start = time.perf_counter()
    predictions = _predict(estimator, job)
    rate = sum(map(len, job.tests)) / (time.perf_counter() - start)
    if recipe.resources:
        rate = _uncached_rate(estimator, job.tests[0])
    record = {
        "model": recipe.name,
        "settings": recipe.plain_settings,
        "seed": recipe.seed,
        "dev": scores.get("dev"),
        "loss_by_epoch": [dataclasses.asdict(history) for history in histories],
        "parameters": estimator.parameter_count,
        "seconds": training_seconds,
        "processor_seconds": processor_seconds,
        "segments_per_second": rate,
        "hardware": machine.description(),
        "instruction_set": machine.instruction_set(),
        "qe_tf": qe_tf.__version__,
    }
    can_be_saved = estimator.model.capabilities.can_be_saved
    return Outcome(predictions, record, estimator.state() if can_be_saved else None)


def _predict(estimator: Estimator, job: Job) -> list[Prediction]:
    with cache.scope(keep=job.tests_are_public):
        return [estimator.predict(test) for test in job.tests]


def _uncached_rate(estimator: Estimator, test: Segments) -> float:
    sample = test.take(splits.sample(len(test), _TIMED_ROWS, seed=0))
    estimator.predict(sample.take([0]))  # Loads the network.
    start = time.perf_counter()
    estimator.predict(sample)
    return len(sample) / (time.perf_counter() - start)
