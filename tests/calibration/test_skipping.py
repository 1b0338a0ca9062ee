"""The skip test, on simulated calibration sets whose true risk is known."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression

from qe_tf.calibration import chances, skipping

RISK = 0.1


def thresholds(true_chance, rows, jobs, spread=0.0, draws=200):
    """Each job's chance of a miss is the true one times a factor whose mean is 1."""
    rng, found = np.random.default_rng(0), []
    for _ in range(draws):
        chance, job = true_chance(rng.random(rows)), rng.integers(jobs, size=rows)
        factor = rng.lognormal(-(spread**2) / 2, spread, jobs)[job]
        found.append(skipping.threshold(chance, rng.random(rows) < chance * factor, job, RISK))
    return np.array(found)


@pytest.mark.parametrize(("jobs", "spread"), [(15, 0), (3, 0.5), (12, 0.5)])
def test_it_keeps_its_risk(jobs, spread):
    # Chances are uniform from 0 to 0.4, so skipping up to t has the true risk t / 2.
    found = thresholds(lambda rank: 0.4 * rank, 2000, jobs, spread)
    assert np.mean(found / 2 > RISK) <= skipping.DELTA


@pytest.mark.parametrize(("jobs", "spread"), [(15, 0), (3, 0.5), (12, 0.5)])
def test_it_seldom_skips_where_no_threshold_is_safe(jobs, spread):
    found = thresholds(lambda rank: 0.101 + 0.01 * rank, 2000, jobs, spread)
    assert np.mean(found > -np.inf) <= skipping.DELTA


def test_it_finds_most_of_what_could_be_skipped():
    assert np.median(thresholds(lambda rank: 0.4 * rank, 2000, 15, draws=30)) > 0.75 * 2 * RISK


@pytest.mark.parametrize("misses", [0, 3, 11, 12, 13, 20])
def test_one_set_of_independent_rows_gets_the_binomial_test(misses):
    found = skipping.threshold(np.zeros(200), np.arange(200) < misses, np.arange(200), RISK)
    assert (found == 0) == (binomtest(misses, 200, RISK, alternative="less").pvalue < 0.05)


def test_the_fewest_rows():
    for rows, expected in ((58, -np.inf), (59, 0)):  # 0.95 ** 59 is the first below 0.05.
        clean = np.zeros(rows, bool)
        assert skipping.threshold(np.zeros(rows), clean, np.arange(rows), 0.05) == expected


def test_misses_that_lie_in_one_job_count_for_more():
    missed, chance = np.arange(600) < 30, np.full(600, 0.05)
    assert skipping.threshold(chance, missed, np.arange(600) % 6, RISK) == 0.05
    assert skipping.threshold(chance, missed, np.arange(600) // 100, RISK) == -np.inf


def test_chances_agree_with_scikit_learn_and_the_truth():
    rng = np.random.default_rng(0)
    known = np.c_[rng.random(20_000), rng.lognormal(size=20_000), rng.integers(1, 40, 20_000)]
    terms = np.c_[known[:, 0], np.log1p(known[:, 2])]
    truth = expit(terms @ [4, 0.8] - 4)
    happened = rng.random(20_000) < truth
    found = chances.Chances.fit(known, [happened])(known)
    theirs = LogisticRegression(C=100).fit(terms, happened).predict_proba(terms)[:, 1]
    assert np.abs(found - theirs).mean() < 0.01 and np.abs(found - truth).mean() < 0.01


def test_chances_fitted_without_a_row_know_nothing_of_noise():
    rng = np.random.default_rng(0)
    correlations = []
    for _ in range(20):
        happened = rng.random(60) < 0.5
        found = chances.cross_fitted(rng.lognormal(size=(60, 3)), [happened])
        correlations.append(np.corrcoef(found, happened)[0, 1])
    assert np.mean(correlations) < 0.03


@pytest.mark.parametrize("happened", [True, False])
def test_an_event_that_always_or_never_happens(happened):
    known = np.ones((50, 3))
    found = chances.Chances.fit(known, [np.full(50, happened)])(known)
    np.testing.assert_allclose(found, happened, atol=0.01)
