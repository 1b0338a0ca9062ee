"""A result store of constructed predictions, whose errors are known exactly."""

import copy
import dataclasses
import fnmatch
import functools

import numpy as np

from qe_tf.core.labels import GRADES
from qe_tf.core.prediction import Prediction
from qe_tf.features.baseline import NAMES
from qe_tf.reproduction.audit.stored import StoredResults
from qe_tf.reproduction.papers import paetzold_specia, registry, results
from qe_tf.reproduction.papers.cells import Supplied

SEGMENTS = 200


def labels(rng):
    """Each value twice, so that errors of alternating sign do not correlate with them."""
    return np.repeat(rng.uniform(0.4, 0.6, SEGMENTS // 2), 2)


def _experiment(run):
    """What a run has in common with its other seeds."""
    (first,) = results.seeded(run, range(1))
    return first.fit.key, first.key


@functools.cache
def _first_seeds_key(fit):
    return fit.key


class PlantedStore:
    """Answers as a `Store` does. A run's RMSE × 100 is what was planted, ± `spread` by seed."""

    def __init__(self, supplied=None):
        self.supplied = supplied or Supplied()
        tables = [make(self.supplied) for make in registry.PAPERS.values()]
        tables.append(paetzold_specia.search(self.supplied, quick=False))
        self.cells = {
            f"{table.name}/{cell.model}/{cell.column}": cell
            for table in tables
            for cell in table.cells
            if cell.run
        }
        self._planted, self._dev_errors = {}, {}
        self.inspected = {}

    def plant(self, pattern, error, seeds=5, spread=0.01, literal=False, dev_error=None):
        """Fills the cells whose addresses match. An `error` of None is the paper's RMSE, or 20."""
        addresses = fnmatch.filter(self.cells, pattern)
        assert addresses, pattern
        for address in addresses:
            cell = self.cells[address]
            run = registry.adjusted(cell, {}, literal).run
            printed = cell.reported if cell.metric == "rmse" else None
            value = error or printed or 20
            self._planted[_experiment(run)] = value, seeds, spread
            self._dev_errors[_experiment(run)[0]] = dev_error or value
        return self

    def copy(self):
        other = copy.copy(self)
        other._planted, other._dev_errors = dict(self._planted), dict(self._dev_errors)
        return other

    def read(self):
        return StoredResults(self, self.supplied)

    def prediction(self, run):
        error, seeds, spread = self._planted.get(_experiment(run), (0, 0, 0))
        if run.fit.seed >= seeds:
            return None
        error += spread * (0, 1, -1, 0.5, -0.5)[run.fit.seed % 5]
        gold = run.segments.gold
        score = gold + np.resize([1, -1], len(gold)) * error / 100
        extra = {}
        if run.fit.model == "simplenets_union":  # Its accuracy is 90% less twice the error.
            is_wrong = np.arange(len(gold)) / len(gold) < 0.1 + error / 50
            extra["label"] = [GRADES[int(grade)] for grade in (gold + is_wrong) % len(GRADES)]
        deviation = np.full(len(gold), 0.2) if run.fit.model == "gp" else None
        return Prediction(score, deviation, extra=extra)

    def record(self, fit):
        error = self._dev_errors[_first_seeds_key(dataclasses.replace(fit, seed=0))] / 100
        return {
            "model": fit.model,
            "dataset": fit.dataset,
            "seed": fit.seed,
            "settings": {},
            "dev": {"rmse": error, "mae": error, "pearson": 1 - error},
            "parameters": 1,
            "processor_seconds": 1.0,
            "versions": {"numpy": np.__version__},
            "hardware": "a test machine",
            "instruction_set": "x86_64 AVX2",
        }

    def derived(self, fit, name, _):
        """`inspected` has a number for each model: its lengthscales, or its n-gram Pearson."""
        if (value := self.inspected.get(fit.model)) is None:
            return None
        if name == "lengthscales":
            return dict.fromkeys(NAMES, value)
        return {"pearson": value, "lowest": [{"gold": 0}], "highest": [{"gold": 100 * value}]}
