"""What skipping saves and whether its promises hold: python -m benchmarks.decisions

It trains on public sets without their dev sets, and judges on their test sets. With --simulate it
tries the skip test alone, where each segment's true chance of a miss is known.
"""

import collections
import itertools
from pathlib import Path

import numpy as np
from absl import app, flags
from scipy.special import expit, ndtri

import qe_tf
from qe_tf.calibration import chances, skipping
from qe_tf.core import backend
from qe_tf.data import splits
from qe_tf.outputs.grid import Grid
from qe_tf.text import hter, word_count

_DATASETS = flags.DEFINE_list("datasets", ["wmt19-en-de", "wmt17-de-en"], "Catalogue sets.")
_TRIALS = flags.DEFINE_string("trials", "", "A folder of mtpedocs-*.csv, with a `job` column.")
_ROWS = flags.DEFINE_integer("rows", None, "Train on only the first rows of a catalogue set.")
_SEEDS = flags.DEFINE_integer("seeds", 5, "How many seeds.")
_DEV = flags.DEFINE_bool("dev", False, "Calibrate on a catalogue set's dev rows.")
_SIMULATE = flags.DEFINE_bool("simulate", False, "Simulate the skip test instead.")
_DRAWS = flags.DEFINE_integer("draws", 1000, "Calibration sets for each simulated case.")
_LIMITS, _RISK = (0.1, 0.2), 0.1
# The chance of a miss, over all jobs, by a segment's rank from 0 to 1. `flat` is the worst case.
_CURVES = {"rising": lambda rank: expit(3 * rank - 3.3), "flat": lambda rank: 0.101 + 0 * rank}
# Rows, jobs, and the standard deviation of a job's log odds of a miss.
_CASES = (
    (600, 15, 0),
    (3000, 15, 0),
    (600, 12, 0.7),
    (3000, 3, 0.7),
    (3000, 6, 0.7),
    (3000, 20, 1),
)


def _sets():
    """Each set's name, and its training, dev and test rows."""
    for name in filter(None, _DATASETS.value):
        data = qe_tf.load_dataset(name)
        train, dev, test = (s.replace(features=None) for s in (data.train, data.dev, data.test))
        yield name, train.take(slice(_ROWS.value)), dev if _DEV.value else None, test
    for path in sorted(Path(_TRIALS.value).glob("mtpedocs-*.csv")) if _TRIALS.value else ():
        rows = hter.labelled(qe_tf.read(path, training=True, group_column="job"))
        is_test = splits.jobs(rows) % 3 == 2
        yield path.stem, rows.take(~is_test), None, rows.take(is_test)


def _judged(model, test):
    """For each column, what one model counts, and out of how many."""
    gold, words, cells = test.gold, word_count.of_segments(test), {}
    for limit in _LIMITS:
        found = model.predict(test, max_hter=limit, risk=_RISK, meaning=False)
        skipped = np.equal(found.decision, "skip")
        cells[f"words skipped at {limit}"] = words[skipped].sum(), words.sum()
        cells[f"missed at {limit}"] = (
            model.schema.is_worse(gold[skipped], limit).sum(),
            skipped.sum(),
        )
    inside = (found.lower <= gold) & (gold <= found.upper)
    kinds = {
        "coverage": np.ones(len(test), bool),
        "of the worst tenth": found.score >= np.quantile(found.score, 0.9),
        "of `truncated`": np.array(["truncated" in cell for cell in found.warning]),
    }
    return cells | {name: (inside[rows].sum(), rows.sum()) for name, rows in kinds.items()}


def _on_real_sets():
    rows = []
    for name, train, dev, test in _sets():
        cells = collections.defaultdict(list)
        for seed in range(_SEEDS.value):
            for column, counts in _judged(qe_tf.train(train, dev=dev, seed=seed), test).items():
                cells[column].append(counts)
        rows.append([name, f"{len(train):,}", *itertools.starmap(_cell, cells.items())])
    notes = [f"The risk is {_RISK:.0%}. Words are given by seed; the rest is pooled over seeds."]
    return Grid("", ["set", "training rows", *cells], rows, notes=notes)


def _cell(column, counts):
    if column.startswith("words"):
        return ", ".join(f"{part / whole:.0%}" for part, whole in counts)
    part, whole = np.sum(counts, axis=0)
    return f"{part / whole:.1%}" if whole else "–"


def simulated(curve, rows, jobs, spread, draws):
    """For each simulated calibration set, the share of new segments skipped, and their true risk.

    Jobs differ in size, and by `spread` in their log odds of a miss. Chances are fitted to the set.
    """
    rng, new = np.random.default_rng(0), (np.arange(2000) + 0.5) / 2000
    log_odds = np.linspace(-9, 6, 300)
    over_jobs = expit(log_odds[:, None] + spread * ndtri((np.arange(50) + 0.5) / 50)).mean(axis=1)
    found = []
    for _ in range(draws):
        rank, sizes = rng.random(rows), rng.lognormal(0, 0.7 if spread else 0, jobs)
        job = rng.choice(jobs, rows, p=sizes / sizes.sum())
        own = np.interp(curve(rank), over_jobs, log_odds) + rng.normal(0, spread, jobs)[job]
        missed = rng.random(rows) < expit(own)
        # The expected error and the length are noise here, which the fit must not exploit.
        known, unseen = (np.c_[r, rng.lognormal(size=(len(r), 2))] for r in (rank, new))
        threshold = skipping.threshold(chances.cross_fitted(known, [missed]), missed, job, _RISK)
        skipped = chances.Chances.fit(known, [missed])(unseen) <= threshold
        found.append((skipped.mean(), curve(new)[skipped].mean() if skipped.any() else 0))
    return np.array(found).T


def _in_simulation():
    rows = []
    for case in _CASES:
        (skipped, rising), (_, flat) = (simulated(c, *case, _DRAWS.value) for c in _CURVES.values())
        shares = (skipped.mean(), np.mean(rising > _RISK), np.mean(flat > _RISK))
        rows.append([*map(str, case), *(f"{share:.1%}" for share in shares)])
    header = ["rows", "jobs", "spread", "skipped", "broken, rising", "broken, flat"]
    return Grid("", header, rows)


def main(_):
    backend.configure_process()
    print((_in_simulation() if _SIMULATE.value else _on_real_sets()).markdown())


if __name__ == "__main__":
    app.run(main)
