"""Intervals and the correction, on simulated scores."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qe_tf.calibration import correction, intervals
from qe_tf.core.findings import Finding
from qe_tf.metrics import held_out


@pytest.mark.parametrize("coverage", [0.8, 0.9])
def test_intervals_cover_biased_and_skewed_errors(coverage):
    known, new = np.random.default_rng(0).exponential(size=(2, 4000)) - 0.5
    low, high = intervals.margins(known, intervals.tail(coverage))
    assert np.mean((low <= new) & (new <= high)) == pytest.approx(coverage, abs=0.02)


def test_too_few_rows_give_no_bound():
    assert intervals.margins(np.arange(intervals.MIN_ROWS - 1.0), 0.05) == (-np.inf, np.inf)
    assert intervals.margins(np.arange(intervals.MIN_ROWS + 0.0), 0.05) == (0, 18)


def test_the_report_counts_the_editing_missed():
    gold, blind = np.repeat([0.0, 1.0], 50), np.full(100, 0.5)
    assert held_out.beats_mean(gold, gold, 0.5) and not held_out.beats_mean(gold, blind, 0.9)
    assert held_out.editing_missed(gold, gold) == {"10%": 0, "20%": 0, "50%": 0}
    assert held_out.editing_missed(blind, gold) == pytest.approx(
        {"10%": 0.1, "20%": 0.2, "50%": 0.5}
    )


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.integers(0, 1000), st.sampled_from([0.4, 2.0, 3.0]))
def test_a_correction_finds_the_curve_and_keeps_the_order(seed, power):
    rng = np.random.default_rng(seed)
    score = rng.random(1000)
    curve, unseen = correction.if_needed(score, score**power + rng.normal(0, 0.1, 1000), (0, 1))
    corrected = curve(np.linspace(0, 1, 50))
    assert np.all(np.diff(corrected) > 0)
    assert corrected[[0, -1]].tolist() == [0, 1]
    assert np.abs(unseen - score**power).mean() < 0.025


@pytest.mark.parametrize(("rows", "shift"), [(1000, 0), (1000, 0.02), (100, 0.3)])
def test_a_small_or_unproven_shift_is_not_corrected(rows, shift):
    rng = np.random.default_rng(0)
    score = rng.uniform(0.2, 0.6, rows)
    curve, unseen = correction.if_needed(score, score + rng.normal(shift, 0.15, rows), (0, 1))
    assert curve is None
    assert unseen is score


def test_intervals_hold_in_each_band_of_scores_and_for_each_warning():
    rng = np.random.default_rng(0)

    def rows(count):
        score, is_cut = rng.random(count), rng.random(count) < 0.05
        # The worst scores err more, and a check's false alarms lie far below their scores.
        residuals = rng.normal(size=count) * np.where(score > 0.9, 3, 1) - 4 * is_cut
        return residuals, score, is_cut

    residuals, score, is_cut = rows(5000)
    warning = np.where(is_cut, "numbers;truncated", "")
    table = intervals.MarginTable.by_kind(residuals, np.ones(5000), score, warning, 0.05)
    residuals, score, is_cut = rows(20_000)
    below, above = table(
        score, np.ones(20_000), [[Finding("truncated", "")] * int(cut) for cut in is_cut]
    ).T
    inside = (below <= residuals) & (residuals <= above)
    for kind in (score > 0.9, score < 0.1, is_cut):
        assert 0.86 < inside[kind].mean() < 0.96
    unknown = table(
        np.full(2, 0.5), np.ones(2), [[Finding("unrelated", "")], [Finding("tags", "")]]
    )
    assert np.isinf(unknown[0]).all() and np.isfinite(unknown[1]).all()
