"""The interval on a job's total, on simulated jobs."""

import dataclasses

import numpy as np
import pytest

from qe_tf.calibration.totals import JobErrors, Total


def residuals(rng, jobs, rows, spread):
    job = np.repeat(np.arange(jobs), rows)
    return rng.normal(0, spread, jobs)[job] + rng.exponential(size=len(job)) - 1, job


def test_it_recovers_the_variance_between_jobs():
    errors = JobErrors.fit(*residuals(np.random.default_rng(0), 2000, 20, 0.5))
    assert errors.shared_variance == pytest.approx(0.25, rel=0.1)


@pytest.mark.parametrize(("jobs", "spread"), [(3, 0.3), (15, 0.3), (15, 0)])
@pytest.mark.parametrize("rows", [20, 2000])
def test_intervals_hold_new_jobs_of_any_size(jobs, spread, rows):
    rng, inside = np.random.default_rng(0), []
    for _ in range(300):
        errors = JobErrors.fit(*residuals(rng, jobs, 40, spread))
        lower, upper = errors.total(np.full(rows, 3.0), np.ones(rows)).interval(0.9)
        inside.append(lower <= 3 * rows + residuals(rng, 1, rows, spread)[0].sum() <= upper)
    assert np.mean(inside) >= 0.87


def test_blocks_add_up_to_the_whole():
    work, size = np.random.default_rng(0).random((2, 100))
    total = JobErrors(0.1, 1.0, 5).total
    parts = Total() + total(work[:30], size[:30]) + total(work[30:], size[30:])
    assert dataclasses.astuple(parts) == pytest.approx(dataclasses.astuple(total(work, size)))
    assert Total().interval() == (0, 0)
    assert 0 < Total(1, 50, 50, 3).interval()[0] < 1
